import assert from "node:assert/strict";
import { array, assert as holds, boolean, constantFrom, integer, property, record, subarray } from "fast-check";
import { parseOutcomes } from "../../scripts/bench/router_data.ts";
import { mean, OPTIONS, replay, seeded } from "../../scripts/bench/router_replay.ts";
import { worldOf } from "../../scripts/bench/router_worlds.ts";
import { type Candidate, GOALS, type Tier, TIERS } from "../../src/protocol/auto.ts";
import { BENCH_MS } from "../../src/router/assumptions.ts";
import { modelKey, modelsOf, without } from "../../src/router/candidates.ts";
import { classify } from "../../src/router/classify.ts";
import { Evidence, type Outcome } from "../../src/router/evidence.ts";
import { rateAll, route, type Situation, type Task } from "../../src/router/route.ts";
import { scoreOf, standing } from "../../src/router/score.ts";

const SEEDED = { seed: 20270102, numRuns: 500 };
const info = (id: string, efforts: string[] = [], more = {}) => ({ id, name: id, isDefault: false, efforts, ...more });
const outcome = (candidate: Candidate, success: number, more: Partial<Outcome> = {}): Outcome => (
  { candidate, success, weight: 1, kind: "bug", handedOver: false, at: 0, ...more }
);

function evidenceOf(outcomes: Outcome[]) {
  const evidence = new Evidence();
  outcomes.forEach((each, at) => evidence.set(String(at), each));
  return evidence;
}

function situationOf(ids: string[], more: Partial<Situation> = {}): Situation {
  const models = modelsOf([{ agent: "x", models: ids.map((id) => info(id)) }]);
  return {
    models,
    evidence: new Evidence(),
    limitedUntil: new Map(),
    handsOver: true,
    now: 0,
    random: seeded(1),
    ...more,
  };
}

function picked(task: Partial<Task>, situation: Situation) {
  const decision = route({ goal: "balanced", kind: "bug", ...task }, situation);
  return decision.kind === "none" ? undefined : decision.pick.candidate;
}

/** Any models with any levels and records, on harnesses that may be at their limits. */
const worlds = record({
  models: array(
    record({
      agent: constantFrom("a", "b", "c"),
      tier: constantFrom(...TIERS),
      efforts: subarray(["minimal", "low", "medium", "high", "xhigh", "max"]),
      results: array(boolean(), { maxLength: 30 }),
    }),
    { maxLength: 8 },
  ),
  limited: subarray(["a", "b", "c"]),
  important: boolean(),
  seed: integer(),
}).map(({ models: drawn, limited, important, seed }) => {
  const listings = drawn.map(({ agent, efforts }, at) => ({ agent, models: [info(`m${at}`, efforts)] }));
  const models = modelsOf(listings, Object.fromEntries(drawn.map(({ tier }, at) => [`m${at}`, tier])));
  const outcomes = drawn.flatMap(({ results }, at) => results.map((won) => outcome(models[at].candidates[0], +won)));
  const limitedUntil = new Map(limited.map((agent, at) => [agent, 100 + at]));
  const situation = {
    models,
    evidence: evidenceOf(outcomes),
    limitedUntil,
    handsOver: true,
    now: 1,
    random: seeded(seed),
  };
  const has = (tier: Tier) => models.some((model) => model.tier === tier);
  const free = (tier: Tier) => models.some((model) => model.tier === tier && !limited.includes(model.agent));
  const decide = (task: Partial<Task>) => {
    const decision = route({ goal: "balanced", kind: "bug", important, ...task }, situation);
    const candidate = decision.kind === "none" ? undefined : decision.pick.candidate;
    if (candidate) assert.equal(limited.includes(candidate.agent), decision.kind === "wait");
    if (decision.kind === "wait") assert.equal(decision.until, limitedUntil.get(candidate!.agent));
    return { kind: decision.kind, candidate };
  };
  return { models, has, free, decide };
});

Deno.test("Balanced takes a frontier model however others score, then an everyday one, and never a small one", () => {
  holds(
    property(worlds, ({ has, free, decide }) => {
      const { kind, candidate } = decide({ goal: "balanced" });
      const tier = (["frontier", "everyday"] as const).find(free);
      assert.equal(kind, tier ? "run" : has("frontier") || has("everyday") ? "wait" : "none");
      if (tier) assert.deepEqual([candidate!.tier, candidate!.effort], [tier, "default"]);
      assert.notEqual(candidate?.tier, "small");
    }),
    SEEDED,
  );
});

Deno.test("Best takes the top tier present, and waits rather than go lower", () => {
  holds(
    property(worlds, ({ has, free, decide }) => {
      const { kind, candidate } = decide({ goal: "best" });
      const top = TIERS.findLast(has);
      assert.deepEqual([kind, candidate?.tier], [top ? free(top) ? "run" : "wait" : "none", top]);
    }),
    SEEDED,
  );
});

Deno.test("Cheap runs whenever any model can, and Cheap and Best get their levels when the model has them", () => {
  holds(
    property(worlds, ({ models, free, decide }) => {
      assert.equal(decide({ goal: "cheap" }).kind === "run", TIERS.some(free));
      for (const [goal, wanted] of [["cheap", ["low", "minimal"]], ["best", ["high", "xhigh"]]] as const) {
        const { candidate } = decide({ goal });
        const levels = models.find(({ family }) => family === candidate?.family)?.candidates.map(({ level }) => level);
        if (!levels) continue;
        if (wanted.some((level) => levels.includes(level))) assert(wanted.some((level) => level === candidate!.effort));
        if (levels.length === 1) assert.equal(candidate!.effort, "default");
      }
    }),
    SEEDED,
  );
});

Deno.test("a hand-over goes to the next tier that can run, never repeats a model, and stops at three attempts", () => {
  holds(
    property(worlds, constantFrom(...GOALS), ({ free, decide }, goal) => {
      const tried: Candidate[] = [];
      for (let next; (next = decide({ goal, tried })).kind === "run"; tried.push(next.candidate!)) {
        const last = tried.at(-1)?.tier;
        if (last) assert.equal(next.candidate!.tier, last === "small" && free("everyday") ? "everyday" : "frontier");
      }
      assert(tried.length <= 3);
      assert.equal(new Set(tried.map(modelKey)).size, tried.length);
    }),
    SEEDED,
  );
});

Deno.test("tiers follow from names, and an unknown model gets a sensible one", () => {
  const tiers = (...models: ReturnType<typeof info>[]) =>
    modelsOf([{ agent: "x", models }]).map(({ family, tier }) => `${family} ${tier}`);
  const alias = info("default", [], { isDefault: true, description: "Currently Opus 5" });
  assert.deepEqual(tiers(alias, info("opus"), info("sonnet[1m]"), info("haiku")), [
    "opus frontier",
    "sonnet[1m] everyday",
    "haiku small",
  ]);
  assert.deepEqual(tiers(info("gpt-7", [], { isDefault: true }), info("gpt-6"), info("gpt-6-mini")), [
    "gpt-7 frontier",
    "gpt-6 everyday",
    "gpt-6-mini small",
  ]);
  assert.deepEqual(tiers(info("gemini-4-argon"), info("gemini-2.5-pro"), info("gemini-4-flash-lite"), info("grok-5")), [
    "gemini-4-argon frontier",
    "gemini-2.5-pro everyday",
    "gemini-4-flash-lite small",
    "grok-5 frontier",
  ]);
  assert.deepEqual(tiers(), ["default frontier"]);
});

Deno.test("names that embed a level are one model, and the goal selects among them", () => {
  const situation = situationOf(["gemini-4-argon-low", "gemini-4-argon-medium", "gemini-4-argon-high"]);
  assert.equal(situation.models.length, 1);
  assert.deepEqual(GOALS.map((goal) => picked({ goal }, situation)).map((pick) => [pick!.model, pick!.effort]), [
    ["gemini-4-argon-medium", "default"],
    ["gemini-4-argon-high", "default"],
    ["gemini-4-argon-low", "default"],
  ]);
  assert.deepEqual(without(situation.models, ["gemini-4-argon"]), []);
  assert.equal(situationOf(["mistral-medium"]).models[0].family, "mistral-medium");
});

Deno.test("prompts are classified by their words", () => {
  const kinds = {
    "Fix the failing login test": "bug",
    "When I click Save it crashes": "bug",
    "Why does it hang? Fix it": "bug",
    "Can you add CSV export?": "feature",
    "添加导出功能": "feature",
    "Make the sidebar responsive": "ui",
    "Add unit tests for the parser": "tests",
    "Rename Store to Ledger": "refactor",
    "Fix the typo in the README": "docs",
    "Bump the version and publish": "release",
    "How does the test runner work?": "question",
  };
  assert.deepEqual(Object.fromEntries(Object.keys(kinds).map((prompt) => [prompt, classify(prompt)])), kinds);
});

Deno.test("evidence moves between levels at half weight, between kinds while it is thin, and not from hand-overs", () => {
  const [plain, low, high] = modelsOf([{ agent: "x", models: [info("opus", ["low", "high"])] }])[0].candidates;
  const cold = (candidate: Candidate) => new Evidence().posterior(candidate, "bug");
  assert(cold(high).success > cold(low).success && cold(high).costUsd > cold(low).costUsd);
  assert.equal(cold(plain).alpha + cold(plain).beta, 4);
  const beta = (outcomes: Outcome[]) => evidenceOf(outcomes).posterior(plain, "bug").beta;
  assert.deepEqual(
    [{}, { candidate: high }, { kind: "ui" as const }, { handedOver: true }].map((more) =>
      beta([outcome(plain, 0, more)])
    ),
    [2, 1.5, 2, 1],
  );
  const wins = Array(180).fill(outcome(plain, 1));
  assert.equal(beta([...wins, outcome(plain, 0, { kind: "ui" })]).toFixed(2), "1.10");

  const evidence = evidenceOf([outcome(plain, 0, { costUsd: 9 })]);
  evidence.set("0", outcome(plain, 1));
  assert.deepEqual(evidence.posterior(plain, "bug"), evidenceOf([outcome(plain, 1)]).posterior(plain, "bug"));
});

Deno.test("an ordinary task explores among three, and an important one takes the best mean", () => {
  const situation = situationOf(["opus-a", "opus-b", "opus-c", "opus-d", "opus-e"]);
  situation.evidence.set("won", outcome(situation.models[4].candidates[0], 1));
  const picks = (important: boolean) =>
    new Set(Array.from({ length: 200 }, () => picked({ important }, situation)!.family));
  assert.deepEqual([picks(false), picks(true)], [new Set(["opus-e", "opus-a", "opus-b"]), new Set(["opus-e"])]);
});

Deno.test("a pick counts the hand-overs that its failure would bring, as far as they can happen", () => {
  const situation = situationOf(["haiku", "sonnet", "opus", "grok"]);
  const fallbacks = (task: Partial<Task> = {}, more: Partial<Situation> = {}) =>
    rateAll(situation.models, { goal: "best", kind: "bug", ...task }, { ...situation, ...more })
      .map(({ candidate, fallback }) => `${candidate.family} ${fallback.toFixed(3)}`).sort();
  // Half of failures are caught. Sonnet then succeeds in 39% and a frontier model in 45%.
  assert.deepEqual(fallbacks(), ["grok 0.225", "haiku 0.264", "opus 0.225", "sonnet 0.287"]);
  const none = ["grok 0.000", "haiku 0.000", "opus 0.000", "sonnet 0.000"];
  const [haiku, sonnet] = situation.models.map(({ candidates }) => candidates[0]);
  assert.deepEqual(fallbacks({}, { handsOver: false }), none);
  assert.deepEqual(fallbacks({}, { limitedUntil: new Map([["x", 1]]) }), none);
  assert.deepEqual(fallbacks({ kind: "question" }), none);
  assert.deepEqual(fallbacks({ tried: [haiku, sonnet] }), none);
});

Deno.test("Cheap starts on a small model when tests catch its failures, and not when only the user does", () => {
  const situation = situationOf(["haiku", "sonnet"]);
  const [haiku, sonnet] = situation.models.map(({ candidates }) => candidates[0]);
  const pick = (failure: "tests-failed" | "rated-down") => {
    const record = (candidate: Candidate, wins: number, costUsd: number, handedOver = false) =>
      Array.from({ length: 100 }, (_, at) => {
        const { byUser } = scoreOf(failure);
        return outcome(candidate, +(at >= 100 - wins), { costUsd, handedOver, byUser });
      });
    const evidence = evidenceOf([
      ...record(haiku, 60, 0.05),
      ...record(sonnet, 85, 0.3),
      ...record(sonnet, 60, 0.3, true),
    ]);
    return picked({ goal: "cheap", important: true }, { ...situation, evidence })!.family;
  };
  assert.deepEqual([pick("tests-failed"), pick("rated-down")], ["haiku", "sonnet"]);
});

Deno.test("however dear tasks are, a model that nearly always fails does not win on price", () => {
  for (
    const [goal, ids, share] of [["balanced", ["opus", "grok"], 0.4], ["cheap", ["sonnet", "haiku"], 0.2]] as const
  ) {
    for (const costUsd of [0.5, 5, 20, 500]) {
      const situation = situationOf([...ids], { now: 365 * BENCH_MS });
      const [good, poor] = situation.models.map(({ candidates }) => candidates[0]);
      situation.evidence = evidenceOf(
        Array.from({ length: 20 }, (_, at) => [
          outcome(good, 1, { costUsd, minutes: 10 * costUsd }),
          outcome(poor, +(at % 4 === 0), { costUsd: share * costUsd, minutes: 4 * costUsd, byUser: true }),
        ]).flat(),
      );
      const picks = new Set(Array.from({ length: 200 }, () => picked({ goal }, situation)));
      assert.deepEqual(picks, new Set([good]), `${goal} at $${costUsd}`);
    }
  }
});

Deno.test("in simulated worlds, Best resolves more by learning than by starting cold on every task", () => {
  const gains = Array.from({ length: 60 }, (_, seed) => {
    const { tasks, tiers } = worldOf(seed);
    const options = { goal: "best", missRate: 0.3, seed, tiers } as const;
    const cold = tasks.map((task, at) => replay([task], { ...options, seed: at })[0]);
    return mean(replay(tasks, options)).resolved - mean(cold).resolved;
  });
  assert(gains.reduce((a, b) => a + b) / gains.length > 0.005);
});

Deno.test("failures in a row bench a candidate for that kind until time passes or it succeeds", () => {
  const situation = situationOf(["opus", "grok"]);
  const [star] = situation.models[0].candidates;
  const history = [...Array(100).fill(outcome(star, 1)), ...Array(4).fill(outcome(star, 0, { at: 1 }))];
  const pick = (task: Partial<Task>, now: number, outcomes = history) =>
    picked({ ...task, important: true }, { ...situation, now, evidence: evidenceOf(outcomes) })!.family;
  assert.deepEqual(
    [
      pick({}, 2),
      pick({ kind: "ui" }, 2),
      pick({}, BENCH_MS + 1),
      pick({}, 3, [...history, outcome(star, 1, { at: 2 })]),
    ],
    ["grok", "opus", "opus", "opus"],
  );
});

Deno.test("a later signal replaces an earlier one, but a machine's never overrules the user's", () => {
  const pairs = [
    ["finished", "tests-failed"],
    ["pr-closed", "merged"],
    ["rated-up", "rolled-back"],
    ["merged", "rated-up"],
    ["rated-down", "tests-passed"],
  ] as const;
  assert.deepEqual(pairs.map(([a, b]) => standing(a, b)), [
    "tests-failed",
    "merged",
    "rolled-back",
    "merged",
    "rated-down",
  ]);
  assert.deepEqual([0, 1, 99].map((blemishes) => scoreOf("merged", blemishes).success), [1, 0.92, 0.6]);
});

Deno.test("the replay pays for every attempt, counts the last, and hands over only what the check catches", () => {
  const rows = Object.entries(OPTIONS).map(([model, tier]) => `t,"a, b",${model},${+(tier === "frontier")},1`);
  const tasks = parseOutcomes(`\uFEFFinstance_id,repo,model,resolved,cost_usd\r\n${rows.join("\r\n")}\r\n`);
  const runs = (missRate: number) =>
    Array.from({ length: 50 }, (_, seed) => mean(replay(tasks, { goal: "cheap", missRate, seed })));
  assert(runs(0).every(({ resolved }) => resolved === 1) && runs(0).some(({ cost }) => cost === 3));
  assert(runs(1).every(({ cost }) => cost === 1) && runs(1).some(({ resolved }) => resolved === 0));
  assert.throws(() => parseOutcomes(`instance_id,repo,model,resolved,cost_usd\n${rows[0]}`), /no result of gemini/);
});
