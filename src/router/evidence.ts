import type { Candidate, Estimate, TaskKind } from "../protocol/auto.ts";
import * as assumed from "./assumptions.ts";
import { modelKey } from "./candidates.ts";
import { rankOf } from "./levels.ts";
import type { Score } from "./score.ts";

/** How one session went. */
export interface Outcome extends Score {
  candidate: Pick<Candidate, "key" | "agent" | "family" | "level" | "tier">;
  kind: TaskKind;
  /** It took over a task that another had failed. */
  handedOver: boolean;
  at: number;
  costUsd?: number;
  minutes?: number;
}

/** An estimate, with the Beta posterior whose mean its `success` is. */
export interface Posterior extends Estimate {
  alpha: number;
  beta: number;
}

class Sum {
  total = 0;
  weight = 0;

  add(value: number | undefined, weight: number): void {
    if (value === undefined) return;
    this.total += value * weight;
    this.weight += weight;
  }
}

/** Dollars and minutes are kept as they would have been at a middling level. */
class Tally {
  tasks = 0;
  readonly success = new Sum();
  readonly byKind = new Map<TaskKind, Sum>();
  readonly costUsd = new Sum();
  readonly minutes = new Sum();
}

type Spent = "costUsd" | "minutes";

const NO_SUM = new Sum();
const NO_TALLY = new Tally();

/** Running totals of outcomes, so that an estimate takes the same time however many there are. */
export class Evidence {
  readonly #outcomes = new Map<string, Outcome>();
  /** By candidate and by model. Failures go together, so hand-overs say nothing about first tries. */
  readonly #firstTries = { candidates: new Map<string, Tally>(), models: new Map<string, Tally>() };
  readonly #handOvers = { candidates: new Map<string, Tally>(), models: new Map<string, Tally>() };
  /** How this user's tasks compare with the assumed ones, which puts untried and unpriced models on their scale. */
  readonly #scale = { costUsd: new Sum(), minutes: new Sum() };
  readonly #caught = new Sum();
  /** First tries by candidate and kind, oldest first. */
  readonly #histories = new Map<string, Map<TaskKind, Outcome[]>>();

  /** A session has one outcome: another under the same id replaces it. */
  set(id: string, outcome: Outcome): void {
    const earlier = this.#outcomes.get(id);
    if (earlier) this.#count(earlier, -1);
    this.#outcomes.set(id, outcome);
    this.#count(outcome, 1);
  }

  tasksOf(model: string): number {
    return (this.#firstTries.models.get(model)?.tasks ?? 0) + (this.#handOvers.models.get(model)?.tasks ?? 0);
  }

  /** How many times the assumed dollars or minutes this user's tasks take. */
  scaleOf(what: Spent): number {
    const { total, weight } = this.#scale[what];
    return (assumed.PRIOR_TASKS + total) / (assumed.PRIOR_TASKS + weight);
  }

  /** The share of failures that show in time to be handed over. */
  caughtShare(): number {
    return (assumed.PRIOR_TASKS * assumed.CAUGHT + this.#caught.total) / (assumed.PRIOR_TASKS + this.#caught.weight);
  }

  posterior(candidate: Candidate, kind: TaskKind, handedOver = false): Posterior {
    const rank = rankOf(candidate.level);
    const levelCost = assumed.LEVEL_COST ** rank;
    const prior = handedOver ? this.posterior(candidate, kind) : this.#assumption(candidate, rank);
    const priorSuccess = prior.success * (handedOver ? assumed.HAND_OVER_SUCCESS : 1);
    const pool = handedOver ? this.#handOvers : this.#firstTries;
    const own = pool.candidates.get(candidate.key) ?? NO_TALLY;
    const model = pool.models.get(modelKey(candidate)) ?? NO_TALLY;

    const all = acrossLevels(own.success, model.success);
    const here = acrossLevels(own.byKind.get(kind) ?? NO_SUM, model.byKind.get(kind) ?? NO_SUM);
    const elsewhere = all.weight - here.weight;
    const thinness = assumed.POOLED_TASKS / (assumed.POOLED_TASKS + here.weight);
    const lent = thinness * assumed.POOLED_TASKS / Math.max(elsewhere, assumed.POOLED_TASKS);
    const alpha = assumed.PRIOR_TASKS * priorSuccess + here.total + lent * (all.total - here.total);
    const weight = assumed.PRIOR_TASKS + here.weight + lent * elsewhere;

    const predict = (what: Spent): number => {
      const seen = acrossLevels(own[what], model[what]);
      const total = assumed.PRIOR_COST_TASKS * prior[what] + seen.total * levelCost;
      return total / (assumed.PRIOR_COST_TASKS + seen.weight);
    };
    return {
      alpha,
      beta: weight - alpha,
      success: alpha / weight,
      costUsd: predict("costUsd"),
      minutes: predict("minutes"),
      tasks: prior.tasks + model.tasks,
      pricedTasks: prior.pricedTasks + model.costUsd.weight,
    };
  }

  /** When the candidate may try this kind again, if its latest first tries at it all failed. */
  benchedUntil(candidate: Candidate, kind: TaskKind): number | undefined {
    const history = this.#histories.get(candidate.key)?.get(kind) ?? [];
    let benchMs = assumed.BENCH_MS / 2 ** assumed.BENCH_FAILURES;
    for (let at = history.length - 1; history[at]?.success === 0 && benchMs < assumed.LONGEST_BENCH_MS; at--) {
      benchMs *= 2;
    }
    return benchMs < assumed.BENCH_MS ? undefined : history.at(-1)!.at + Math.min(benchMs, assumed.LONGEST_BENCH_MS);
  }

  #assumption({ tier }: Candidate, rank: number): Estimate {
    const prior = assumed.TIER_PRIORS[tier];
    const scaled = (what: Spent): number => prior[what] * assumed.LEVEL_COST ** rank * this.scaleOf(what);
    const success = prior.success + rank * assumed.LEVEL_SUCCESS;
    return { success, costUsd: scaled("costUsd"), minutes: scaled("minutes"), tasks: 0, pricedTasks: 0 };
  }

  #count(outcome: Outcome, sign: 1 | -1): void {
    const { candidate, kind, handedOver } = outcome;
    const pool = handedOver ? this.#handOvers : this.#firstTries;
    const tallies = [
      entry(pool.candidates, candidate.key, () => new Tally()),
      entry(pool.models, modelKey(candidate), () => new Tally()),
    ];
    for (const tally of tallies) {
      tally.tasks += sign;
      tally.success.add(outcome.success, sign * outcome.weight);
      entry(tally.byKind, kind, () => new Sum()).add(outcome.success, sign * outcome.weight);
    }
    for (const what of ["costUsd", "minutes"] as const) {
      if (outcome[what] === undefined) continue;
      const middling = outcome[what] / assumed.LEVEL_COST ** rankOf(candidate.level);
      for (const tally of tallies) tally[what].add(middling, sign);
      if (!handedOver) this.#scale[what].add(middling / assumed.TIER_PRIORS[candidate.tier][what], sign);
    }
    if (outcome.success === 0) this.#caught.add(Number(!outcome.byUser), sign);
    if (handedOver) return;
    const history = entry(entry(this.#histories, candidate.key, () => new Map()), kind, (): Outcome[] => []);
    if (sign < 0) history.splice(history.lastIndexOf(outcome), 1);
    else history.splice(history.findLastIndex(({ at }: Outcome) => at <= outcome.at) + 1, 0, outcome);
  }
}

/** A level's own evidence in full, and that of the model's other levels in part. */
function acrossLevels(own: Sum, model: Sum): Pick<Sum, "total" | "weight"> {
  return {
    total: own.total + assumed.LEVEL_TRANSFER * (model.total - own.total),
    weight: own.weight + assumed.LEVEL_TRANSFER * (model.weight - own.weight),
  };
}

function entry<Key, Value>(map: Map<Key, Value>, key: Key, make: () => Value): Value {
  if (!map.has(key)) map.set(key, make());
  return map.get(key)!;
}
