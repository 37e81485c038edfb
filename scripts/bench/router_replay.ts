/** Plays recorded outcomes to the router that ships. docs/auto.md gives the method. */
// @ts-types="@types/d3-random"
import { randomLcg } from "d3-random";
import type { Candidate, Goal, Tier } from "../../src/protocol/auto.ts";
import { modelsOf } from "../../src/router/candidates.ts";
import { Evidence } from "../../src/router/evidence.ts";
import { route } from "../../src/router/route.ts";
import { scoreOf } from "../../src/router/score.ts";

/** All that the router is told about the models. */
export const OPTIONS: Record<string, Tier> = {
  "claude-opus-4-5-20251101": "frontier",
  "gemini-3-pro-preview": "frontier",
  "gpt-5-2025-08-07": "frontier",
  "claude-sonnet-4-5-20250929": "everyday",
  "deepseek-v3.2-reasoner": "small",
  "gpt-5-mini-2025-08-07": "small",
};

/** `resolved` is 0 or 1 for one attempt, and a share for several. `cost` is in dollars a task. */
export interface Result {
  resolved: number;
  cost: number;
}

/** One task's result with each model. */
export type RecordedTask = Map<string, Result>;

/** The data has no times, and benches need a clock: ten tasks a day. */
const TASK_INTERVAL_MS = 24 * 3_600_000 / 10;

export function seeded(seed: number): () => number {
  // Neighbouring seeds of a linear generator start alike, so they are spread first.
  return randomLcg(Math.abs(Math.sin(seed + 1)));
}

/** One cold start. The results are in the order of `tasks`. */
export function replay(
  tasks: RecordedTask[],
  options: { goal: Goal; missRate: number; seed: number; tiers?: Record<string, Tier> },
): Result[] {
  const { tiers = OPTIONS } = options;
  const random = seeded(options.seed);
  // In a random order too, since a tie goes to the first.
  const listings = shuffled(Object.keys(tiers), random).map((id) => ({
    agent: id,
    models: [{ id, name: id, isDefault: true, efforts: [] }],
  }));
  const evidence = new Evidence();
  const situation = {
    models: modelsOf(listings, tiers),
    evidence,
    limitedUntil: new Map(),
    handsOver: true,
    now: 0,
    random,
  };
  const results = tasks.map(() => ({ resolved: 0, cost: 0 }));

  for (const index of shuffled([...tasks.keys()], random)) {
    situation.now += TASK_INTERVAL_MS;
    const tried: Candidate[] = [];
    while (true) {
      const decision = route({ goal: options.goal, kind: "bug", tried }, situation);
      if (decision.kind !== "run") break;
      const { candidate } = decision.pick;
      const { resolved, cost } = tasks[index].get(candidate.model)!;
      const passed = resolved === 1 || random() < options.missRate;
      results[index] = { resolved, cost: results[index].cost + cost };
      evidence.set(`${index}.${tried.length}`, {
        ...scoreOf(passed ? "tests-passed" : "tests-failed"),
        candidate,
        kind: "bug",
        handedOver: tried.length > 0,
        at: situation.now,
        costUsd: cost,
      });
      if (passed) break;
      tried.push(candidate);
    }
  }
  return results;
}

export function mean(results: Result[]): Result {
  const sum = (of: keyof Result): number => results.reduce((total, each) => total + each[of], 0);
  return { resolved: sum("resolved") / results.length, cost: sum("cost") / results.length };
}

function shuffled<T>(items: T[], random: () => number): T[] {
  return items.map((item) => ({ item, place: random() })).sort((a, b) => a.place - b.place).map(({ item }) => item);
}
