import { defineCommand } from "../command.ts";
import { follow } from "../follow.ts";

export default defineCommand({
  summary: "Wait for a session and print its result",
  usage: "ID",
  details: "On a terminal it takes answers and approvals in place. Ctrl-C leaves the agent working.\n" +
    "Exit codes: 0 done; 1 failed, stopped or interrupted; 3 waiting on you; 4 at a usage limit.\n" +
    "A session can be done while Auto's tests fail. It then says so, and --json has auto.tests.verdict.",
  run: (context) => follow(context, context.args[0]),
});
