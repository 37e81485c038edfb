/** What can be known of how a task went, strongest first. `weight` is how many tasks it counts as. */
export const SIGNALS = {
  "merged": { success: 1, weight: 1, byUser: true },
  "pr-closed": { success: 0, weight: 0.95, byUser: true },
  "rated-up": { success: 1, weight: 0.9, byUser: true },
  "rated-down": { success: 0, weight: 0.9, byUser: true },
  "rolled-back": { success: 0, weight: 0.8, byUser: true },
  "tests-passed": { success: 1, weight: 0.7, byUser: false },
  "tests-failed": { success: 0, weight: 0.7, byUser: false },
  "finished": { success: 0.8, weight: 0.3, byUser: false },
  "errored": { success: 0, weight: 0.3, byUser: false },
} as const;

export type Signal = keyof typeof SIGNALS;

/** What each follow-up, repair or lost comparison takes off, and the most that they take together. */
const BLEMISH = 0.08;
const MOST_BLEMISH = 0.4;

export interface Score {
  /** From 0 to 1. */
  success: number;
  weight: number;
  /** The user said so, and not a test or the run's ending. */
  byUser?: boolean;
}

export function isSuccess(signal: Signal): boolean {
  return SIGNALS[signal].success > 0;
}

/**
 * The signal that stands for a session once `later` has come. It replaces the earlier one, unless it only says the
 * same more weakly, or would put a machine's word over the user's.
 */
export function standing(earlier: Signal | undefined, later: Signal): Signal {
  if (!earlier || SIGNALS[later].weight >= SIGNALS[earlier].weight) return later;
  if (isSuccess(earlier) === isSuccess(later)) return earlier;
  return SIGNALS[earlier].byUser && !SIGNALS[later].byUser ? earlier : later;
}

export function scoreOf(signal: Signal, blemishes = 0): Score {
  const { success, weight, byUser } = SIGNALS[signal];
  return { success: success * (1 - Math.min(blemishes * BLEMISH, MOST_BLEMISH)), weight, byUser };
}
