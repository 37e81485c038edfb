import assert from "node:assert/strict";
import { autoOverview } from "../../src/client/auto.ts";
import { readUsage, setBudget } from "../../src/client/usage.ts";
import { waitFor } from "../../src/client/wait.ts";
import type { ModelRequest } from "../support/model/wire.ts";
import { PATIENCE_MS } from "../support/wait.ts";
import { HARNESS, lacks, scenario, tools } from "./scenario.ts";

/** The others list the scripted models, or ones that speak more of their API than the scripted model does. */
const LISTS = { when: ["claude", "codex", "gemini", "wisp"].includes(HARNESS.id) };

scenario("Auto finds a frontier model in its list, and each goal's level takes effect", LISTS, async (trial) => {
  const { models } = await autoOverview(trial.wisp.api);
  assert(models.some(({ tier }) => tier === "frontier") && !models.some(({ family }) => family === "default"));
  for (const [goal, levels] of [["best", ["high", "xhigh"]], ["cheap", ["low", "minimal", "default"]]] as const) {
    await trial.launch([{ text: "Done." }], { agent: "auto", model: goal });
    const { auto, agent } = await trial.ends("done");
    assert.equal(agent, HARNESS.id);
    const expected: readonly string[] = lacks("levels") ? ["default"] : levels;
    assert(expected.includes(auto!.pick.level), auto!.pick.key);
    if (goal === "cheap") continue;
    assert.equal(auto!.pick.tier, "frontier");
    if (!lacks("levels")) assert.equal(trial.model.lastRequest.effort, auto!.pick.level);
  }
});

scenario("a small model with no tools judges a best of two", {
  only: "claude",
  settings: { autoBestOfTwo: true },
}, async (trial) => {
  const { wisp, model } = trial;
  const asked: ModelRequest[] = [];
  model.whenAsked("Two agents did the same task", (request) => {
    asked.push(request);
    return { text: "B is simpler.\n\n**Pick: B**" };
  });
  await trial.launch([{ text: "Done." }], { agent: "auto", model: "best" });
  const { auto } = await waitFor(wisp.api, trial.id, { timeoutMs: 2 * PATIENCE_MS });
  assert.equal(auto!.contest!.label, "pick");
  assert.match(auto!.steps[0].text, /as claude:haiku:\w+ judged the diffs$/);
  assert.deepEqual([/haiku/.test(asked.at(-1)!.model), asked.at(-1)!.tools], [true, []]);
  assert.deepEqual((await readUsage(wisp.api)).errands.map(({ purpose }) => purpose), ["best of two"]);
});

for (const only of ["claude", "codex"]) {
  scenario("a dollar cap ends a turn that would go on for ever, and a raised one lets it go further", {
    only,
    settings: { prices: { codex: { input: 4, output: 20 } } },
  }, async (trial) => {
    const { api } = trial.wisp;
    // A scripted request costs about half a cent.
    const endsNear = async (capUsd: number) => {
      const { ending } = await trial.ends("failed");
      assert.equal(ending?.kind === "failed" && ending.cause, "budget");
      const { reportedUsd, estimatedUsd } = (await readUsage(api)).total.cost;
      const spentUsd = reportedUsd + estimatedUsd;
      assert(spentUsd >= capUsd && spentUsd < capUsd + 0.015, `$${spentUsd} under a cap of $${capUsd}`);
    };
    await trial.launch([tools.shell("sleep 0.3")], { mode: "auto", maxBudgetUsd: 0.02 });
    await endsNear(0.02);
    await setBudget(api, trial.id, 0.05);
    await api.call("POST", `/api/sessions/${trial.id}/resume`, { json: {} });
    await endsNear(0.05);
  });
}
