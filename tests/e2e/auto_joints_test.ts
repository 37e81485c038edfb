// Auto together with setup, restore, shipping and comparisons.
import assert from "node:assert/strict";
import { explainPick } from "../../src/client/auto.ts";
import { refreshPullRequest, shipSession } from "../../src/client/ship.ts";
import { readUsage } from "../../src/client/usage.ts";
import { currentVerdict } from "../../src/protocol/auto.ts";
import type { Session } from "../../src/protocol/session.ts";
import { startAuto, stepsOf } from "../support/auto/rig.ts";
import { HOST, startGithub, testWithGh } from "../support/github/server.ts";
import { addRemote, succeeds } from "../support/github/shipping.ts";
import { commit, configure, linesOf, spareOf } from "../support/ready.ts";
import { git, writeFiles } from "../support/repo.ts";
import type { TestWisp } from "../support/wisp.ts";

/** Waits for what is believed of `big` to follow from one task. The prior is 3 successes in 4 tasks. */
function beliefsOf(wisp: TestWisp) {
  return (score: number, weight: number) =>
    wisp.waitFor(`a score of ${score} weighing ${weight}`, async () => {
      const { candidates } = await explainPick(wisp.api, { prompt: "Fix the bug" });
      const { success } = candidates.find(({ family }) => family === "big")!;
      return Math.abs(success - (3 + score * weight) / (4 + weight)) < 1e-9;
    });
}

Deno.test("a result holds until the files change, and a rollback, a repaired sync and a merge all count", async () => {
  const act = `case "$PROMPT" in
    *"wisp ran"*) echo 'echo ok' > checks/a;;
    *"wisp is merging"*) echo both > code; echo 'echo no' > checks/a;;
    *Why?) ;;
    *) echo ours > code;;
  esac`;
  await using wisp = await startAuto({ models: ["big", "opus"], act, files: { code: "old\n" } });
  await writeFiles(wisp.env.HOME, { ".gitconfig": "[user]\nname = Zoë User\nemail = zoe@example.com\n" });
  const believes = beliefsOf(wisp);
  const { id, cwd } = await wisp.result((await wisp.auto()).id);
  const ask = async (prompt: string) => {
    await wisp.reply(id, prompt);
    return await wisp.result(id);
  };
  await believes(1, 0.7);

  // Only the first question follows a change, and neither needs the tests again.
  await ask("Why?");
  assert.deepEqual([currentVerdict(await ask("Why?")), wisp.testRuns().length], ["passed", 1]);
  await believes(0.92, 0.7);

  await succeeds(wisp, ["restore", id, "--turn", "1"]);
  assert.equal(currentVerdict(await wisp.api.session(id)), undefined);
  await believes(0, 0.8);
  assert.equal(currentVerdict(await ask("Why?")), undefined);

  await ask("Do it after all");
  await commit(wisp.repo, { code: "theirs\n" });
  await wisp.cli(["sync", id]);
  assert.equal(currentVerdict(await wisp.result(id)), "passed");
  assert.match(wisp.codexTurns().at(-1)!.prompt, /wisp ran the project's tests/);
  assert.deepEqual([await git(cwd, "status", "--porcelain"), await git(cwd, "show", "HEAD:code")], ["", "both"]);

  // One follow-up and one repair: resolving the conflict was neither.
  await succeeds(wisp, ["merge", id]);
  await believes(0.84, 1);
});

Deno.test("a hand-over is set up and joins the comparison, and a session being shipped is not handed over", async () => {
  const act = `case "$MODEL $PROMPT" in
    *"wisp is merging"*) echo both > code; echo 'echo no' > checks/a;;
    big*) echo 'echo no' > checks/a;;
    *) echo 'echo ok' > checks/a; echo ours > code;;
  esac`;
  const files = { ".gitignore": "deps\n", code: "old\n", "checks/deps": "cat deps" };
  const settings = { autoRepairs: 0, maxHeavyJobs: 1, autoTiers: { big: "everyday" as const } };
  await using wisp = await startAuto({ models: ["opus", "big"], act, files, settings });
  await writeFiles(wisp.env.HOME, { ".gitconfig": "[user]\nname = Zoë User\nemail = zoe@example.com\n" });
  await configure(wisp, { setup: "echo ok > deps" });
  const args = ["Fix the bug", "--compare", "auto:cheap,codex:opus", "--important", "--mode", "auto", "--wait"];
  const compared: Session[] = JSON.parse(await succeeds(wisp, [...args, "--json"]));
  assert.deepEqual(compared.map((each) => [each.model, currentVerdict(each)]), [
    ["big", "failed"],
    ["opus", undefined],
    ["opus", "passed"],
  ]);
  assert.equal(stepsOf(compared[0])[1], "ok: On the base commit it passes");

  const { id } = compared[2];
  await commit(wisp.repo, { code: "theirs\n" });
  await wisp.cli(["sync", id]);
  assert.equal(stepsOf(await wisp.result(id)).at(-1), "skipped: Not handed over: you have begun to ship this session");
});

Deno.test("accepting the test command for one session does not run the code of another in Edits", async () => {
  const files = { ".wisp/project.json": JSON.stringify({ test: "sh run.sh" }) };
  await using wisp = await startAuto({ models: ["big"], act: "echo x > changed", test: null, files });
  const waiting = async (mode: "auto" | "edits") => await wisp.result((await wisp.auto("Fix it", { mode })).id);
  const [careful, full] = await Promise.all([waiting("edits"), waiting("auto")]);
  await succeeds(wisp, ["approve", full.id]);
  await wisp.until(full.id, "done");
  assert.equal((await wisp.api.session(careful.id)).state, "waiting");
  await succeeds(wisp, ["deny", careful.id]);
  assert.deepEqual(stepsOf(await wisp.until(careful.id, "done")), ["skipped: No tests ran: you declined sh run.sh"]);
  assert.deepEqual(await linesOf(`${wisp.codexDir}/runs`), [full.cwd]);
});

testWithGh("a pull request's fix is repaired before it is pushed, and its closing and merging both count", async () => {
  const act = `case "$PROMPT" in
    *"wisp ran"*) echo 'echo ok' > checks/a;;
    *"A check failed"*) echo fixed > code; echo 'echo no' > checks/a;;
    *"the other bug") echo x > other;;
    *) echo ours > code;;
  esac`;
  await using wisp = await startAuto({ models: ["big", "opus"], act });
  await using github = await startGithub(wisp.dir);
  Object.assign(wisp.env, github.env);
  await writeFiles(wisp.env.HOME, { ".gitconfig": "[user]\nname = Zoë User\nemail = zoe@example.com\n" });
  await wisp.crashAndRestart();
  const bare = await addRemote(wisp, { url: `https://${HOST}/acme/app.git` });
  const { id, branch } = await wisp.result((await wisp.auto()).id);
  await shipSession(wisp.api, id);
  const [pull] = github.pulls;
  const { head } = pull;
  pull.checks = (commit) => [{ name: "lint", result: commit === head ? "FAILURE" : "SUCCESS" }];
  await succeeds(wisp, ["pr", id, "--fix"]);
  const fixed = await wisp.result(id);
  assert.deepEqual([fixed.id, fixed.turns, currentVerdict(fixed), fixed.ship!.pushed!.turn], [id, 3, "passed", 3]);
  // One more commit, so the fix that failed never reached GitHub.
  assert.deepEqual(
    [await git(bare, "rev-parse", `${branch}^`), await git(bare, "diff", "--name-only", head, branch!)],
    [
      head,
      "code",
    ],
  );

  const believes = beliefsOf(wisp);
  const succeeded = (count: number) =>
    wisp.waitFor("the outcome", async () => (await readUsage(wisp.api, {})).total.succeeded === count);
  await believes(0.92, 0.7);
  pull.state = "CLOSED";
  await refreshPullRequest(wisp.api, id);
  await believes(0, 0.95);
  await succeeded(0);
  pull.state = "OPEN";
  await pull.squash();
  await refreshPullRequest(wisp.api, id);
  await believes(0.92, 1);
  await succeeded(1);

  // Outside Full auto the push is asked for, and a fix that still fails says so there.
  await wisp.api.updateSettings({ autoRepairs: 0 });
  const careful = await wisp.result((await wisp.auto("Fix the other bug", { mode: "edits" })).id);
  await succeeds(wisp, ["approve", careful.id]);
  await wisp.until(careful.id, "done");
  await shipSession(wisp.api, careful.id);
  github.pulls[1].checks = () => [{ name: "lint", result: "FAILURE" }];
  await succeeds(wisp, ["pr", careful.id, "--fix"]);
  const [request] = (await wisp.until(careful.id, "waiting")).requests;
  assert(request.kind === "approval" && request.byWisp);
  assert.match(request.action.subject, /^Commit and push/);
  assert.match(request.action.detail!, /^The project's tests still fail\. Your git hooks/);
});

Deno.test("a hand-over and the base commit each get their own setup and ports, with a spare in waiting", async () => {
  const facts = 'echo "$WISP_SESSION $PORT $PWD $DB"';
  const act = `case "$MODEL $PROMPT" in
    big*) echo begun > code; echo 'echo no' > checks/a; until [ -e "$DIR/go" ]; do sleep 0.05; done;;
    *) ${facts} > seen; echo 'echo ok' > checks/a;;
  esac`;
  const files = { ".gitignore": "baked\n", "checks/baked": `[ "$(cat baked)" = "$(${facts})" ] && echo ok` };
  await using wisp = await startAuto({ models: ["big", "opus"], act, files, settings: { autoRepairs: 0 } });
  const log = `${wisp.dir}/setups`;
  await configure(wisp, { setup: `${facts} | tee -a ${log} > baked`, env: "DB=app_${WISP_SESSION}" });
  const first = await wisp.auto();
  await spareOf(wisp);
  await Deno.writeTextFile(`${wisp.codexDir}/go`, "");
  const last = await wisp.result(first.id);
  assert.deepEqual(stepsOf(await wisp.api.session(first.id)).slice(0, 2), [
    "failed: sh run.sh fails: checks/a",
    "ok: On the base commit it passes",
  ]);
  assert.deepEqual([currentVerdict(last), await linesOf(`${last.cwd}/code`)], ["passed", ["begun"]]);
  const [seen] = await linesOf(`${last.cwd}/seen`);
  assert.deepEqual([seen.replace(/ \d+ /, " "), await linesOf(`${last.cwd}/baked`)], [
    `${last.id} ${last.cwd} app_${last.id}`,
    [seen],
  ]);
  const portOf = (line: string) => line.split(" ")[1];
  const onBase = (await linesOf(log)).find((line) => line.includes("/temporary/"))!;
  const ownPort = portOf((await linesOf(`${first.cwd}/baked`))[0]);
  assert(![seen, onBase].map(portOf).includes(ownPort));
});
