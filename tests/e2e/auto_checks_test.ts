import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { openTerminal } from "../../src/client/terminal.ts";
import { autoText } from "../../src/cli/render/auto.ts";
import { gist } from "../../src/cli/render/session.ts";
import { explainPick } from "../../src/client/auto.ts";
import { readUsage } from "../../src/client/usage.ts";
import { newsOf } from "../../src/notify/news.ts";
import { currentVerdict } from "../../src/protocol/auto.ts";
import { groupOf, type Session } from "../../src/protocol/session.ts";
import { startAuto, stepsOf } from "../support/auto/rig.ts";
import { git } from "../support/repo.ts";
import { script } from "../support/wisp.ts";

const BREAK = `echo 'echo broken' > checks/a`;
const MEND = `echo 'echo ok' > checks/a; echo x > mended`;
const ON_REPAIR = (repair: string, first = BREAK) => `case "$PROMPT" in "wisp ran"*) ${repair};; *) ${first};; esac`;
const FAILED = ["failed: sh run.sh fails: checks/a", "ok: On the base commit it passes"];

Deno.test("new failures go back to the same agent, without those that the base commit has", async () => {
  await using wisp = await startAuto({ models: ["big"], act: ON_REPAIR(MEND), files: { "checks/old": "echo no" } });
  const session = await wisp.result((await wisp.auto()).id);
  assert.deepEqual(stepsOf(session), [
    "failed: sh run.sh fails: checks/a",
    "ok: On the base commit it has other failures",
    "ok: The failures went back to the agent (round 1)",
    "ok: sh run.sh has no new failures. Failing as before: checks/old",
    "ok: On the base commit it fails already",
  ]);
  assert.deepEqual([session.state, session.turns, currentVerdict(session)], ["done", 2, "no-worse"]);
  assert.match(wisp.codexTurns()[1].prompt, /New failures:\n- checks\/a\n\n<test-output>/);
  await wisp.result((await wisp.auto()).id);
  assert.equal(wisp.testRuns().filter((folder) => folder.includes("/temporary/")).length, 1);
});

Deno.test("a test runner that only some shells have blames nobody, and hides nothing from the next", async () => {
  await using wisp = await startAuto({ models: ["big"], act: BREAK, test: "runner", settings: { autoRepairs: 0 } });
  await Deno.writeTextFile(`${wisp.dir}/runner`, "#!/bin/sh\nsh run.sh\n", { mode: 0o755 });
  const verdicts = [];
  for (const PATH of [wisp.env.PATH, `${wisp.dir}:${wisp.env.PATH}`, wisp.env.PATH]) {
    const { id } = await wisp.auto("Fix the bug", { env: { ...wisp.env, PATH } });
    verdicts.push(currentVerdict(await wisp.result(id)));
  }
  assert.deepEqual(verdicts, ["unclear", "failed", "unclear"]);

  await Deno.writeTextFile(
    `${wisp.dir}/runner`,
    "#!/bin/sh\necho '/usr/bin/python3: No module named pytest'; exit 1\n",
  );
  const { id } = await wisp.auto("Fix the bug", { env: { ...wisp.env, PATH: `${wisp.dir}:${wisp.env.PATH}` } });
  assert.match(stepsOf(await wisp.result(id))[0], /^skipped: runner could not start: a program is missing/);
});

Deno.test("a flaky test blames nobody, and what the tests make is saved and not shipped", async () => {
  const flaky = `[ -e changed ] && [ ! -e flaked ] && touch flaked || echo ok`;
  await using wisp = await startAuto({ models: ["big"], act: "echo x > changed", files: { "checks/b": flaky } });
  const session = await wisp.result((await wisp.auto()).id);
  const saved = (await git(session.cwd, "rev-parse", `refs/wisp/checkpoints/${session.id}/tests-1`)).slice(0, 10);
  assert.deepEqual(stepsOf(session), [
    "ok: sh run.sh is flaky: checks/b failed once, and not a second time",
    "ok: On the base commit it passes",
    `ok: Removed what the tests made: flaked. To get a file back: git restore --source ${saved} FILE`,
  ]);
  assert.deepEqual([session.turns, await git(session.cwd, "status", "--porcelain")], [1, "?? changed"]);
  await git(session.cwd, "restore", "--source", saved, "flaked");
  assert(existsSync(`${session.cwd}/flaked`));
});

Deno.test("nothing is removed after the tests when somebody else may have made it", async () => {
  const act = `echo x > changed; echo "$PROMPT" | tail -n 1 > also`;
  await using wisp = await startAuto({ models: ["big"], act, claude: true, test: "echo x > report; sh also" });
  const busy = await wisp.auto(String(script.write("also", "true").background("sleep 600").say("Done.")));
  await wisp.api.updateSettings({ autoExclude: ["claude"] });
  const asking = async () => await wisp.until((await wisp.auto("true", { mode: "edits" })).id, "waiting");
  const [edited, staged, waiting, watched] = await Promise.all([
    wisp.auto("echo x >> changed"),
    wisp.auto("git add report"),
    asking(),
    asking(),
  ]);
  await Deno.writeTextFile(`${waiting.cwd}/notes`, "the user's");
  await openTerminal(wisp.api, watched.id);
  assert.match((await wisp.cli(["show", waiting.id])).stdout, /wisp asks to run:\n +echo x > report/);
  assert.match(newsOf(waiting)[0].text, /^wisp asks to /);
  for (const { id } of [waiting, watched]) await wisp.cli(["approve", id]);
  const cases = [
    [edited, "changed, report"],
    [staged, "report"],
    [busy, "report"],
    [waiting, "notes, report"],
    [watched, "report"],
  ] as const;
  for (const [{ id, cwd }, kept] of cases) {
    assert.equal(
      stepsOf(await wisp.until(id, "done")).at(-1),
      `flagged: Changed since the agent finished, perhaps by the tests, and would be shipped: ${kept}`,
    );
    assert(kept.split(", ").every((path) => existsSync(`${cwd}/${path}`)));
  }
});

Deno.test("a task climbs the tiers in worktrees of its own, and wisp wait ends on the last", async () => {
  const act = `echo "$MODEL" >> trail; if [ "$MODEL" = big ]; then ${MEND}; else ${BREAK}; fi`;
  await using wisp = await startAuto({ models: ["big", "mid-sonnet", "wee-mini"], act });
  const { code, stdout } = await wisp.cli([
    "Fix the bug",
    "--model",
    "cheap",
    "--important",
    "--mode",
    "auto",
    "--wait",
    "--json",
  ]);
  const [last, middle, first] = await wisp.api.sessions({});
  assert.deepEqual([code, JSON.parse(stdout).id], [0, last.id]);
  assert.deepEqual([first, middle, last].map((each) => [each.model, each.mode, each.supersededBy, groupOf(each)]), [
    ["wee-mini", "auto", middle.id, "done"],
    ["mid-sonnet", "auto", last.id, "done"],
    ["big", "auto", undefined, "needs-you"],
  ]);
  const trail = ({ cwd }: { cwd: string }) => Deno.readTextFileSync(`${cwd}/trail`).trim().split("\n");
  assert.deepEqual(trail(first), ["wee-mini", "wee-mini"]);
  assert.deepEqual(trail(last), ["wee-mini", "wee-mini", "mid-sonnet", "mid-sonnet", "big"]);
  assert.deepEqual(stepsOf(last), ["ok: Took over from codex:mid-sonnet:low", "ok: sh run.sh passed"]);
  assert.match(wisp.codexTurns().at(-1)!.prompt, /^Another agent tried[^]*- checks\/a[^]*Fix the bug$/);

  assert.equal(gist(first), `handed over to ${middle.id.slice(0, 8)}`);
  assert.match(autoText(last), /In all: 2 files changed/);

  // The hand-overs leave what is believed of first tries as it was.
  const { candidates } = await explainPick(wisp.api, { prompt: "Fix the bug", goal: "cheap" });
  assert.deepEqual(Object.fromEntries(candidates.map(({ family, tasks }) => [family, tasks])), {
    "wee-mini": 1,
    "mid-sonnet": 0,
    big: 0,
  });
});

Deno.test("a run that errors is handed over, and with nobody left it fails", async () => {
  await using wisp = await startAuto({ models: ["big", "opus"], act: "echo Overloaded; exit 1" });
  const session = await wisp.result((await wisp.auto("Fix the bug", { effort: "high" })).id);
  assert.deepEqual([session.state, session.model, session.effort], ["failed", "opus", "high"]);
  assert.equal(stepsOf(session).at(-1), "skipped: Not handed over: no stronger or other model is available");
});

Deno.test("deleting a test is flagged, and as the answer to a failure it is still a failure", async () => {
  const files = { "tests/sum_test.sh": "true\n" };
  const first = `case "$PROMPT" in Drop*) rm tests/*;; Retire*) rm tests/*; ${BREAK};; *) ${BREAK};; esac`;
  const act = ON_REPAIR(`${MEND}; rm -f tests/*`, first);
  await using wisp = await startAuto({ models: ["big"], act, files });
  const dropped = await wisp.result((await wisp.auto("Drop the sum")).id);
  assert.deepEqual(stepsOf(dropped), [
    "ok: sh run.sh passed",
    "flagged: Not counted as a pass: the change deleted tests/sum_test.sh",
  ]);
  assert.deepEqual([dropped.turns, currentVerdict(dropped)], [1, "flagged"]);
  // The test went with the task, so the repair is not to blame for that.
  const retired = await wisp.result((await wisp.auto("Retire the sum")).id);
  assert.deepEqual([retired.turns, currentVerdict(retired)], [2, "flagged"]);
  const repaired = await wisp.result((await wisp.auto()).id);
  assert.deepEqual([repaired.turns, currentVerdict(repaired)], [2, "failed"]);
  await wisp.waitFor("the outcome", async () => (await readUsage(wisp.api, {})).total.judged > 0);
  assert.equal((await readUsage(wisp.api, {})).total.succeeded, 0);
});

Deno.test("each step has a switch, and tests that hang are stopped", async () => {
  const settings = { autoRepairs: 0, autoHandOver: false, autoBaseline: false, autoTestSeconds: 1 };
  await using wisp = await startAuto({ models: ["big", "opus"], act: "echo 'sleep 600' > checks/a", settings });
  assert.deepEqual(stepsOf(await wisp.result((await wisp.auto()).id)), ["failed: sh run.sh ran out of time"]);
  await wisp.api.updateSettings({ autoTests: false });
  assert.deepEqual(stepsOf(await wisp.result((await wisp.auto()).id)), []);
  assert.deepEqual([wisp.testRuns().length, wisp.codexTurns().length], [1, 2]);
});

Deno.test("a task whose tests still fail is done and exits with 0, and says so to people and to programs", async () => {
  await using wisp = await startAuto({ models: ["big"], act: BREAK, settings: { autoRepairs: 0 } });
  const warning = "The project's tests still fail.";
  const task = ["Fix the bug", "--mode", "auto"];
  const [waited, plain, lines] = await Promise.all([
    wisp.cli([...task, "--wait", "--json"]),
    wisp.cli(["exec", ...task, "--quiet"]),
    wisp.cli(["exec", ...task, "--json"]),
  ]);
  const { id, state, auto } = JSON.parse(waited.stdout);
  assert.deepEqual([waited.code, state, auto.tests.verdict, waited.stderr.trim()], [0, "done", "failed", warning]);
  assert.deepEqual([plain.code, plain.stderr.trim()], [0, warning]);
  assert.equal(JSON.parse(lines.stdout.trim().split("\n").at(-1)!).tests, "failed");
  const { code, stdout } = await wisp.cli(["wait", id]);
  assert.deepEqual([code, stdout.trim().split("\n\n").at(-2)], [0, warning]);
  assert.equal(newsOf(await wisp.api.session(id))[0].text, `${warning}\nDone.`);
  const call = { jsonrpc: "2.0", id: 1, method: "tools/call", params: { name: "wait", arguments: { id } } };
  const { result } = JSON.parse((await wisp.cli(["mcp"], { input: `${JSON.stringify(call)}\n` })).stdout);
  assert.deepEqual([result.structuredContent.state, result.structuredContent.testWarning], ["done", warning]);
});

const GATED = `echo 'until [ -e "$RUNS.go" ]; do sleep 0.05; done' > checks/a`;

Deno.test("a message from the user cancels the remaining steps", async () => {
  await using wisp = await startAuto({ models: ["big", "opus"], act: GATED });
  const { id } = await wisp.auto();
  await wisp.waitFor("the tests to start", () => wisp.testRuns().length > 0);
  await wisp.reply(id, "Leave it");
  const session = await wisp.result(id);
  assert.deepEqual([session.id, session.turns, stepsOf(session)], [id, 2, ["cancelled: Running sh run.sh"]]);
  assert.deepEqual([wisp.testRuns().length, session.auto!.checking], [1, undefined]);
});

Deno.test("the steps carry on after a crash, and nothing is sent or started twice", async () => {
  const act = `if [ "$MODEL" = opus ]; then until [ -e "$DIR/go" ]; do sleep 0.05; done; ${MEND}; else ${GATED}; fi`;
  await using wisp = await startAuto({ models: ["big", "opus"], act });
  const { id } = await wisp.auto();
  await wisp.waitFor("the tests to start", () => wisp.testRuns().length > 0);
  await wisp.crash();
  await Deno.writeTextFile(`${wisp.codexDir}/runs.go`, "");
  await wisp.start();
  await wisp.waitFor("the hand-over", () => wisp.codexTurns().length === 3);
  await wisp.crashAndRestart();
  await Deno.writeTextFile(`${wisp.codexDir}/go`, "");
  assert.equal((await wisp.result(id)).auto!.tests!.verdict, "passed");
  assert.deepEqual(wisp.codexTurns().map(({ model }) => model), ["big", "big", "opus"]);
  assert.deepEqual(stepsOf(await wisp.api.session(id)), [
    ...FAILED,
    "ok: The failures went back to the agent (round 1)",
    ...FAILED,
    "ok: Handed over to codex:opus:default",
  ]);
});

Deno.test("a repo's test command runs only once accepted, and outside Full auto each session asks", async () => {
  const files = { ".wisp/project.json": JSON.stringify({ test: "sh run.sh" }) };
  await using wisp = await startAuto({ models: ["big"], act: "echo x > changed", test: null, files });
  const scripted = await wisp.cli(["Fix the bug", "--wait"]);
  assert.equal(scripted.code, 0);
  assert.match(scripted.stdout, /No tests ran: sh run.sh needs your approval/);

  for (const [mode, answer, runs] of [["auto", "approve", 1], ["edits", "deny", 1], ["edits", "approve", 2]] as const) {
    const { id, requests } = await wisp.result((await wisp.auto("Fix it", { mode })).id);
    assert.deepEqual(requests.map((each) => each.kind === "approval" && each.action.subject), ["sh run.sh"]);
    await wisp.cli([answer, id]);
    await wisp.until(id, "done");
    assert.equal(wisp.testRuns().length, runs);
  }
  assert.deepEqual(stepsOf(await wisp.result((await wisp.auto()).id)), ["ok: sh run.sh passed"]);
});

Deno.test("in a monorepo only the packages touched are tested", async () => {
  const makefile = `test:\n\tpwd >> "$$RUNS"\n`;
  const files = { Makefile: makefile, "packages/a/Makefile": makefile, "packages/b/Makefile": makefile };
  await using wisp = await startAuto({
    models: ["big"],
    act: "echo x > packages/b/code.c; echo y > NOTES.md",
    test: null,
    files,
  });
  const { id, cwd } = await wisp.result((await wisp.auto()).id);
  await wisp.cli(["approve", id]);
  assert.deepEqual(stepsOf(await wisp.until(id, "done")), ["ok: make test (in packages/b) passed"]);
  assert.deepEqual(wisp.testRuns(), [`${cwd}/packages/b`]);
});

for (
  const [how, act, reason] of [
    ["the tests", `if [ "$MODEL" = big ]; then ${BREAK}; else ${MEND}; fi`, "on the test results"],
    [
      "a small model, in a tie",
      `case "$PROMPT" in *"<diff-a>"*+opus*"<diff-b>"*) echo "Pick: A";; "Two agents"*) echo "Pick: B";; *) echo "$MODEL" > who;; esac`,
      "as codex:wee-mini:low judged the diffs",
    ],
  ]
) {
  Deno.test(`of two candidates for Best, one is labelled Pick by ${how}`, async () => {
    const settings = { autoBestOfTwo: true, autoRepairs: 0 };
    await using wisp = await startAuto({ models: ["big", "opus", "wee-mini"], act, settings });
    const { id } = await wisp.auto("Fix the bug", { model: "best" });
    const pick = await wisp.result(id);
    const other = await wisp.until(id, "done");
    assert.deepEqual([pick, other].map((each) => [each.model, each.auto!.contest!.label, groupOf(each)]), [
      ["opus", "pick", "needs-you"],
      ["big", "runner-up", "done"],
    ]);
    assert.equal(stepsOf(pick)[0], `ok: Pick over codex:big:high, ${reason}`);
    assert(![pick, other].flatMap(stepsOf).some((step) => /Running against/.test(step)));
    assert(existsSync(other.cwd));

    const compared = JSON.parse((await wisp.cli(["compare", id, "--wait", "--json"])).stdout);
    assert.deepEqual(compared.map((each: Session) => each.id), [other.id, pick.id]);
    await wisp.cli(["keep", id]);
    const kept = await wisp.result(id);
    assert.deepEqual([kept.id, groupOf(kept)], [id, "needs-you"]);
  });
}
