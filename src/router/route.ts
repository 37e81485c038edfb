// @ts-types="@types/d3-random"
import { randomBeta } from "d3-random";
import { type Candidate, type Goal, type TaskKind, type Tier, TIERS } from "../protocol/auto.ts";
import { DRAW_SHARPNESS, DRAW_SIZE, MAX_ATTEMPTS, PRICES } from "./assumptions.ts";
import { type Model, modelKey } from "./candidates.ts";
import type { Evidence, Posterior } from "./evidence.ts";
import { levelsFor } from "./levels.ts";

export interface Task {
  goal: Goal;
  kind: TaskKind;
  /** Go by the means, and so never explore. */
  important?: boolean;
  /** A thinking level that the user asked for. */
  level?: string;
  /** The attempts that failed, in order. With any, the pick is a hand-over. */
  tried?: Candidate[];
}

export interface Situation {
  models: Model[];
  evidence: Evidence;
  /** When each harness that is at its limit can run again. */
  limitedUntil: ReadonlyMap<string, number>;
  /** A failed attempt will be handed over. */
  handsOver: boolean;
  now: number;
  /** Uniform on [0, 1). */
  random(): number;
}

export interface Rated {
  candidate: Candidate;
  posterior: Posterior;
  /** What the goal charges for its dollars and minutes. */
  price: number;
  /** What the task is still worth if this attempt fails: the value of the hand-overs that may follow. It can be negative. */
  fallback: number;
  value: number;
}

export type Decision =
  /** `draw` is those that were sampled, best mean first. */
  | { kind: "run"; pick: Rated; draw: Rated[] }
  /** All that may take the task are at their limits. `pick` is the first to come back. */
  | { kind: "wait"; pick: Rated; until: number }
  | { kind: "none" };

/** Who takes the task: its first try, or the hand-over after `task.tried`. */
export function route(task: Task, situation: Situation): Decision {
  const { now, evidence, random } = situation;
  const backAt = (who: { agent: string }): number => freeFrom(who, situation);
  const rungs = rungsFor(task, situation.models);
  const free = rungs.map((rung) => rung.filter((model) => backAt(model) === now)).find((rung) => rung.length > 0);
  if (!free) {
    const waiting = rungs.flatMap((rung) => rateAll(rung, task, situation));
    if (waiting.length === 0) return { kind: "none" };
    const pick = waiting.reduce((first, each) => backAt(each.candidate) < backAt(first.candidate) ? each : first);
    return { kind: "wait", pick, until: backAt(pick.candidate) };
  }

  const rated = rateAll(free, task, situation);
  // A bench never outranks the tier rules: with everyone on it, they all play.
  const fit = rated.filter(({ candidate }) => (evidence.benchedUntil(candidate, task.kind) ?? now) <= now);
  const draw = (fit.length > 0 ? fit : rated).slice(0, DRAW_SIZE);
  if (task.important) return { kind: "run", pick: draw[0], draw };
  const beta = randomBeta.source(random);
  const samples = draw.map((each) =>
    valueAt(beta(DRAW_SHARPNESS * each.posterior.alpha, DRAW_SHARPNESS * each.posterior.beta)(), each)
  );
  return { kind: "run", pick: draw[samples.indexOf(Math.max(...samples))], draw };
}

/** When its harness can next run: now, unless it is at its limit. */
function freeFrom({ agent }: { agent: string }, { limitedUntil, now }: Situation): number {
  return Math.max(limitedUntil.get(agent) ?? now, now);
}

/** The models that may take the task, in groups. A later group runs if all before it are at their limits. */
export function rungsFor({ goal, tried = [] }: Task, models: Model[]): Model[][] {
  const of = (tier: Tier): Model[] => models.filter((model) => model.tier === tier);
  if (tried.length > 0) {
    const used = new Set(tried.map(modelKey));
    return tiersAfter(tried).map((tier) => of(tier).filter(({ key }) => !used.has(key)));
  }
  if (goal === "cheap") return [models];
  if (goal === "balanced") return [of("frontier"), of("everyday")];
  return [TIERS.map(of).findLast((present) => present.length > 0) ?? []];
}

/** The tiers that may take over from these attempts, the next first. */
function tiersAfter(tried: Candidate[]): Tier[] {
  if (tried.length >= MAX_ATTEMPTS) return [];
  const { tier } = tried.at(-1)!;
  return tier === "frontier" ? [tier] : TIERS.slice(TIERS.indexOf(tier) + 1);
}

/** The models' candidates at the goal's levels, best first, each with the hand-overs that its failure would bring. */
export function rateAll(models: Model[], task: Task, situation: Situation): Rated[] {
  const { evidence, handsOver, now } = situation;
  const { tried = [] } = task;
  const rated = rateAlone(models, task, evidence, tried.length > 0);
  // An answer has no tests to fail.
  if (!handsOver || task.kind === "question") return rated;

  const able = situation.models.filter((model) => model.tier !== "small" && freeFrom(model, situation) === now);
  const successors = Map.groupBy(rateAlone(able, task, evidence, true), ({ candidate }) => candidate.tier);
  const fallbackAfter = (failed: Candidate[]): number => {
    const used = new Set(failed.map(modelKey));
    const isFresh = ({ candidate }: Rated): boolean => !used.has(modelKey(candidate));
    const next = tiersAfter(failed).map((tier) => successors.get(tier)?.find(isFresh)).find(Boolean);
    if (!next) return 0;
    const fallback = fallbackAfter([...failed, next.candidate]);
    return evidence.caughtShare() * valueAt(next.posterior.success, { ...next, fallback });
  };
  // A tier shares the fallback of its best. Otherwise the worst would gain by leaving a good one in reserve.
  const fallbacks: Partial<Record<Tier, number>> = {};
  for (const each of rated) {
    each.fallback = fallbacks[each.candidate.tier] ??= fallbackAfter([...tried, each.candidate]);
    each.value = valueAt(each.posterior.success, each);
  }
  return rated.sort((a, b) => b.value - a.value);
}

/** As if no attempt followed. Of equals, a harness's own default comes first. */
function rateAlone(models: Model[], task: Task, evidence: Evidence, handedOver: boolean): Rated[] {
  // Larger tasks are worth more. At a fixed price, a dear enough task would go to whatever fails most cheaply.
  const perUsd = PRICES[task.goal].perUsd / Math.max(1, evidence.scaleOf("costUsd"));
  const perMinute = PRICES[task.goal].perMinute / Math.max(1, evidence.scaleOf("minutes"));
  const rated: Rated[] = [];
  for (const { candidates } of models.toSorted((a, b) => Number(b.isDefault) - Number(a.isDefault))) {
    const levels = levelsFor(task.goal, candidates.map(({ level }) => level), task.level);
    for (const candidate of candidates) {
      if (!levels.includes(candidate.level)) continue;
      const posterior = evidence.posterior(candidate, task.kind, handedOver);
      const price = perUsd * posterior.costUsd + perMinute * posterior.minutes;
      rated.push({ candidate, posterior, price, fallback: 0, value: posterior.success - price });
    }
  }
  return rated.sort((a, b) => b.value - a.value);
}

function valueAt(success: number, { price, fallback }: Rated): number {
  return success - price + (1 - success) * fallback;
}
