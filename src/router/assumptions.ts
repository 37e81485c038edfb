import type { Goal, Tier } from "../protocol/auto.ts";

// Every number here is an assumption, not a measurement. docs/auto.md states them.

/** A first try at a middling thinking level. */
export const TIER_PRIORS: Record<Tier, { success: number; costUsd: number; minutes: number }> = {
  frontier: { success: 0.75, costUsd: 1, minutes: 6 },
  everyday: { success: 0.65, costUsd: 0.5, minutes: 5 },
  small: { success: 0.55, costUsd: 0.1, minutes: 3 },
};

/** How many tasks the assumed success weighs. */
export const PRIOR_TASKS = 4;
/** Costs differ between models far more than success does, so the assumed ones give way sooner. */
export const PRIOR_COST_TASKS = 1;

/** What each step up in thinking level adds to success, and multiplies dollars and minutes by. */
export const LEVEL_SUCCESS = 0.02;
export const LEVEL_COST = 1.3;
/** The weight of an outcome at another level of the same model. */
export const LEVEL_TRANSFER = 0.5;

/** Other kinds of task lend at most this many outcomes, and half as many once a kind has this many of its own. */
export const POOLED_TASKS = 20;

/** A task that one model failed is a hard one: the share of its usual success that the next is assumed to keep. */
export const HAND_OVER_SUCCESS = 0.6;

/** The share of failures that tests or an error reveal. The user finds the rest, too late for a hand-over. */
export const CAUGHT = 0.5;

/** The chance of success that a goal would give up to save a dollar, and to save a minute. */
export const PRICES: Record<Goal, { perUsd: number; perMinute: number }> = {
  best: { perUsd: 0, perMinute: 0 },
  balanced: { perUsd: 0.05, perMinute: 0.002 },
  cheap: { perUsd: 0.5, perMinute: 0.002 },
};

/** Exploring is dear, so only this many candidates are sampled. */
export const DRAW_SIZE = 3;
/** Models differ by a few points, which plain sampling takes thousands of tasks to settle. This halves its spread. */
export const DRAW_SHARPNESS = 4;

/** This many failures in a row at a kind bench a candidate for a day, and each further one doubles that. */
export const BENCH_FAILURES = 4;
export const BENCH_MS = 24 * 3_600_000;
export const LONGEST_BENCH_MS = 14 * BENCH_MS;

export const MAX_ATTEMPTS = 3;
