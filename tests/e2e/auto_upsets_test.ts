// A crash, or a message from the user, in each of the steps after a run. One daemon has a task in every step at once.
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { namesIn } from "../../src/git/disk.ts";
import { currentVerdict } from "../../src/protocol/auto.ts";
import { groupOf } from "../../src/protocol/session.ts";
import { startAuto, stepsOf } from "../support/auto/rig.ts";
import { commit, linesOf } from "../support/ready.ts";
import { git } from "../support/repo.ts";
import { isAlive } from "../support/wisp.ts";

/** `sh hold.sh STEP` notes its pid and waits to be let go. */
const HOLD = `echo $$ >> "$RUNS.$1"; until [ -e "$RUNS.go" ]; do sleep 0.1; done`;
const ACT = `case "$MODEL $PROMPT" in
  *"Leave it") ;;
  *"Two agents"*) sh "$DIR/../repo/hold.sh" judge; echo "Pick: A";;
  opus*"Fix the hand-over") sh hold.sh hand-over; echo 'echo ok' > checks/a; echo x > fix;;
  *"wisp ran"*) if [ -e repair ]; then sh hold.sh repair; echo 'echo ok' > checks/a; fi;;
  *"Fix the tests") echo 'sh hold.sh tests; echo ok' > checks/a;;
  *"Fix the repair") echo x > repair; echo 'echo no' > checks/a;;
  *"Fix the base") echo 'echo no' > checks/slow;;
  *"Fix the hand-over") echo 'echo no' > checks/a;;
  opus*"Fix the rival") sh hold.sh rival; echo x > fix;;
  *"Fix the rival") echo 'echo no' > checks/a;;
  *) echo "$MODEL" > who;;
esac`;

const isRunning = (step: string) => step.startsWith("running");

async function inEveryStep() {
  const wisp = await startAuto({
    models: ["big", "opus", "wee-mini"],
    act: ACT,
    files: { "hold.sh": HOLD },
    settings: { autoBestOfTwo: true, maxHeavyJobs: 4 },
  });
  const pidsAt = async (step: string) => (await linesOf(`${wisp.codexDir}/runs.${step}`)).map(Number);
  const reach = async (step: string, model?: string) => {
    const { id } = await wisp.auto(`Fix the ${step}`, { model });
    await wisp.waitFor(`the ${step} step`, async () => (await pidsAt(step)).length > 0);
    return id;
  };
  try {
    const [tests, repair, handOver, rival, judge] = await Promise.all([
      reach("tests"),
      reach("repair"),
      reach("hand-over"),
      reach("rival", "best"),
      reach("judge", "best"),
    ]);
    await wisp.until(rival, "done");
    await commit(wisp.repo, { "checks/slow": "sh hold.sh base; echo no" });
    const ids = { tests, repair, handOver, rival, judge, base: await reach("base") };
    const letGo = () => Deno.writeTextFile(`${wisp.codexDir}/runs.go`, "");
    const ended = (step: string) => wisp.waitFor(`${step} to end`, async () => !await isAlive((await pidsAt(step))[0]));
    return Object.assign(wisp, { ids, letGo, ended });
  } catch (error) {
    await wisp[Symbol.asyncDispose]();
    throw error;
  }
}

Deno.test("after a crash every step carries on, and what the dead daemon had started is cleared away", async () => {
  await using wisp = await inEveryStep();
  const [temporary] = namesIn(`${wisp.home.dir}/temporary`);
  await wisp.crashAndRestart();
  for (const step of ["tests", "base", "judge"]) await wisp.ended(step);
  await wisp.waitFor("the base's worktree to go", () => !existsSync(`${wisp.home.dir}/temporary/${temporary}`));
  await wisp.letGo();
  const results = await Promise.all(Object.values(wisp.ids).map(wisp.result));
  assert.deepEqual(results.map((each) => [each.turns, currentVerdict(each), each.auto!.contest?.label, each.notes]), [
    [1, "passed", undefined, []],
    [2, "passed", undefined, []],
    [1, "passed", undefined, []],
    [1, "passed", "pick", []],
    [1, "passed", "pick", []],
    [1, "no-worse", undefined, []],
  ]);
  assert.deepEqual(results.slice(2, 4).map(({ model }) => model), ["opus", "opus"]);
  assert.match(stepsOf(results[4])[0], /as codex:wee-mini:low judged the diffs$/);
  // Six tasks, two rivals and one hand-over, each in a worktree, and the user's checkout.
  const all = await wisp.api.sessions({});
  assert.deepEqual([all.length, (await git(wisp.repo, "worktree", "list")).split("\n").length], [9, 10]);
  assert.deepEqual([namesIn(`${wisp.home.dir}/temporary`), all.flatMap(stepsOf).filter(isRunning)], [[], []]);
});

Deno.test("a message from the user ends whichever step it meets, and the session is the user's again", async () => {
  await using wisp = await inEveryStep();
  // Of the pair that is being judged, the one that finished first and stepped aside.
  const { id, supersededBy, auto } = await wisp.api.session(wisp.ids.judge);
  const ids = Object.values({ ...wisp.ids, judge: supersededBy ? id : auto!.contest!.rival! });
  await Promise.all(ids.map((id) => wisp.reply(id, "Leave it")));
  for (const step of ["tests", "base", "repair", "hand-over", "judge"]) await wisp.ended(step);
  for (const id of ids) await wisp.until(id, ({ auto }) => auto!.followedUp);
  await wisp.letGo();
  const results = await Promise.all(ids.map(wisp.result));
  assert.deepEqual(results.map((each) => [each.id, groupOf(each)]), ids.map((id) => [id, "needs-you"]));
  assert.deepEqual(results.map((each) => stepsOf(each).findLast((step) => /^cancelled|No Pick/.test(step))), [
    "cancelled: Running sh run.sh",
    "cancelled: Sending the failures back to the agent (round 1)",
    undefined,
    "skipped: No Pick: you sent a message",
    "skipped: No Pick: you sent a message",
    "cancelled: Testing the base commit",
  ]);
  const others = (await wisp.api.sessions({})).filter(({ id }) => !ids.includes(id));
  const ends = await Promise.all(others.map(({ id }) => wisp.result(id)));
  assert.deepEqual(ends.map(({ title, state, auto }) => [title, state, auto!.contest]).sort(), [
    ["Fix the hand-over", "stopped", undefined],
    ["Fix the judge", "done", undefined],
    ["Fix the rival", "done", undefined],
  ]);
  await wisp.waitFor("the base's worktree to go", () => namesIn(`${wisp.home.dir}/temporary`).length === 0);
  assert.deepEqual([...results, ...ends].flatMap(stepsOf).filter(isRunning), []);
});
