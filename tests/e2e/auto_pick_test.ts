import assert from "node:assert/strict";
import { autoOverview, explainPick, rate } from "../../src/client/auto.ts";
import { startAuto, stepsOf } from "../support/auto/rig.ts";
import { script, startWisp } from "../support/wisp.ts";

const MODELS = ["big", "mid-sonnet", "wee-mini"];

Deno.test("with no harness named, each goal gets its tier and level, and a named model is run as asked", async () => {
  await using wisp = await startAuto({ models: MODELS, act: "" });
  for (const flags of [[], ["--model", "best"], ["--agent", "auto", "--model", "cheap"], ["--model", "mid-sonnet"]]) {
    const { code, stdout } = await wisp.cli(["Fix the bug", "--important", "--wait", ...flags]);
    assert.equal(code, 0);
    assert.equal(
      /Auto picked codex:.*This reads as a bug fix/.test(stdout),
      !flags.includes("mid-sonnet"),
    );
  }
  assert.deepEqual(wisp.codexTurns().map(({ model, effort }) => [model, effort]), [
    ["big", undefined],
    ["big", "high"],
    ["wee-mini", "low"],
    ["mid-sonnet", undefined],
  ]);
  const wrong = await wisp.cli(["Fix the bug", "--agent", "auto", "--model", "big"]);
  assert.equal(wrong.code, 2);
  assert.match(wrong.stderr, /names a goal \(balanced, best, cheap\), and "big" is none/);
});

Deno.test("exclusions, the user's tiers and a default harness are obeyed, and a reply can go back to Auto", async () => {
  await using wisp = await startAuto({
    models: MODELS,
    act: "",
    claude: true,
    settings: { autoExclude: ["claude", "big"] },
  });
  assert.equal((await wisp.auto()).auto!.pick.key, "codex:mid-sonnet:default");
  await wisp.api.updateSettings({ autoExclude: ["claude", "big", "codex:mid-sonnet"] });
  await assert.rejects(wisp.auto(), /only small ones are available/);
  await wisp.api.updateSettings({ autoTiers: { "wee-mini": "frontier" } });
  assert.equal((await wisp.auto()).model, "wee-mini");

  await wisp.api.updateSettings({ model: "cheap" });
  assert.equal((await wisp.launch("Fix it", { agent: "codex" })).model, undefined);
  await wisp.api.updateSettings({ agent: "auto" });
  const { auto: usual, project } = await wisp.auto();
  assert.equal(usual!.goal, "cheap");
  const explained = async () => JSON.parse((await wisp.cli(["auto", "explain", "Fix the bug", "--json"])).stdout).goal;
  assert.equal(await explained(), "cheap");
  await wisp.api.updateProject(project!.id, { settings: { model: "best" } });
  assert.deepEqual([await explained(), (await wisp.auto()).auto!.goal], ["best", "best"]);
  await wisp.api.updateProject(project!.id, { settings: { model: null } });

  await wisp.api.updateSettings({ agent: "claude", model: null });
  const plain = await wisp.auto();
  assert.deepEqual([plain.agent, plain.auto], ["claude", undefined]);
  await wisp.until(plain.id, "done");
  await wisp.reply(plain.id, "Update the docs", { agent: "auto", model: "best" });
  const { agent, model, effort, auto } = await wisp.until(plain.id, "done");
  assert.deepEqual([agent, model, effort, auto!.kind], ["codex", "wee-mini", "high", "docs"]);
});

Deno.test("a harness that never lists its models is picked with its default", async () => {
  await using wisp = await startWisp({ start: false });
  const claude = wisp.env.WISP_CLAUDE_BIN;
  wisp.env.WISP_CLAUDE_BIN = `${wisp.dir}/mute`;
  const mute = `#!/bin/sh\ncase "$*" in *--mcp-config*) exec '${claude}' "$@";; *) cat >/dev/null;; esac\n`;
  await Deno.writeTextFile(wisp.env.WISP_CLAUDE_BIN, mute, { mode: 0o755 });
  await wisp.start();
  const { id } = await wisp.launch("Fix it", { agent: undefined, model: "cheap" });
  const { model, effort, auto } = await wisp.until(id, "done");
  assert.deepEqual([model, effort, auto!.pick.key], [undefined, undefined, "claude:default:default"]);
});

Deno.test("a rating replaces how the run ended, moves the pick, and outlives the session and the daemon", async () => {
  await using wisp = await startAuto({ models: ["big", "opus"], act: "" });
  const standing = async () => {
    const { pick, candidates } = await explainPick(wisp.api, { prompt: "Fix the crash" });
    const { tasks, success } = candidates.find(({ family }) => family === "big")!;
    return { pick, tasks, success: Number(success.toFixed(3)) };
  };
  assert.deepEqual(await standing(), { pick: "codex:big:default", tasks: 0, success: 0.75 });
  const { id } = await wisp.result((await wisp.auto()).id);
  await wisp.waitFor("the outcome", async () => (await standing()).tasks === 1);

  await rate(wisp.api, id, { verdict: "up" });
  assert.equal((await standing()).success, 0.796);
  assert.equal((await wisp.cli(["rate", id.slice(0, 6), "down", "Missed", "the", "point"])).code, 0);
  assert.deepEqual((await wisp.api.session(id)).rating, { verdict: "down", note: "Missed the point" });
  await wisp.api.call("DELETE", `/api/sessions/${id}`);
  await wisp.crashAndRestart();
  assert.deepEqual(await standing(), { pick: "codex:opus:default", tasks: 1, success: 0.612 });

  const { stdout } = await wisp.cli(["auto", "explain", "Fix the crash"]);
  assert.match(stdout, /▸ +codex:opus:default +frontier +~75% .* assumption/);
  assert.match(stdout, /codex:big:default +frontier +~61% .* 1 task/);
  assert.deepEqual(await wisp.api.sessions({}), []);
  await wisp.cli(["auto", "reset"]);
  assert.equal((await standing()).tasks, 0);
});

Deno.test("at a limit the task goes on with another harness in the same worktree, and nobody is blamed", async () => {
  await using wisp = await startAuto({ models: ["big"], act: "cat half.txt", claude: true, test: null });
  const { id, agent } = await wisp.auto(String(script.write("half.txt", "half done").limit()), { effort: "high" });
  assert.equal(agent, "claude");
  const session = await wisp.result(id);
  assert.deepEqual([session.id, session.state, session.agent, session.summary], [id, "done", "codex", "half done"]);
  assert.equal(stepsOf(session)[0], "ok: Claude Code reached its limit, so codex:big:high carries on");

  await wisp.crashAndRestart();
  assert.equal((await wisp.auto()).agent, "codex");
  const { resting, models } = await autoOverview(wisp.api);
  assert.deepEqual(resting.map(({ agent, cause }) => [agent, cause]), [["claude", "limit"]]);
  assert.deepEqual(models.filter(({ agent, tasks }) => agent === "claude" && tasks > 0), []);
});

Deno.test("a harness that is signed out is passed over while another can run", async () => {
  await using wisp = await startAuto({ models: ["big"], act: "", claude: true });
  const session = await wisp.result((await wisp.auto(String(script.badKey()))).id);
  assert.deepEqual([session.state, session.agent], ["done", "codex"]);
});

Deno.test("with every harness at its limit, tasks wait for the reset and then run, unless stopped", async () => {
  const act = `[ -e "$DIR/hit" ] && exit 0; touch "$DIR/hit"; echo $(($(date +%s) + 8)); exit 2`;
  await using wisp = await startAuto({ models: ["big", "wee-mini"], act });
  const first = await wisp.result((await wisp.auto()).id);
  const later = await Promise.all([wisp.auto(), wisp.auto()]);
  const [second, cancelled] = await Promise.all(later.map(({ id }) => wisp.result(id)));
  assert.deepEqual(
    [first, second, cancelled].map(({ state, resumeAt }) => [state, !!resumeAt]),
    Array(3).fill(["limited", true]),
  );
  assert.equal(wisp.codexTurns().length, 1);
  await wisp.api.stop(cancelled.id);
  await Promise.all([wisp.until(first.id, "done"), wisp.until(second.id, "done")]);
  assert.equal((await wisp.api.session(cancelled.id)).state, "stopped");
  assert.deepEqual(wisp.codexTurns().map(({ model }) => model), ["big", "big", "big"]);
});
