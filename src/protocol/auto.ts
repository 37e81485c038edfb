/** The name that stands in for a harness's, to have wisp choose. */
export const AUTO = "auto";

export const GOALS = ["balanced", "best", "cheap"] as const;
export type Goal = typeof GOALS[number];

/** From weakest to strongest. */
export const TIERS = ["small", "everyday", "frontier"] as const;
export type Tier = typeof TIERS[number];

export type TaskKind = "bug" | "feature" | "ui" | "tests" | "refactor" | "docs" | "release" | "question";

export function isGoal(name: string | undefined): name is Goal {
  return GOALS.includes(name as Goal);
}

/** A harness, a model and a thinking level. */
export interface Candidate {
  /** Such as `claude:opus:high`. */
  key: string;
  agent: string;
  /** The model's name without any level in it. */
  family: string;
  /** `default` leaves it to the harness. */
  level: string;
  tier: Tier;
  /** What the harness is started with. `default` leaves either to it. */
  model: string;
  effort: string;
}

/** What the router expects of a candidate. With no `tasks` behind it, it is only the assumption for its tier. */
export interface Estimate {
  success: number;
  costUsd: number;
  minutes: number;
  /** How many of the user's tasks bear on it, at any level and of any kind. */
  tasks: number;
  /** How many of those reported a cost. */
  pricedTasks: number;
}

export interface Standing extends Candidate, Estimate {
  /** Its success, less the goal's price on its dollars and minutes, with the same for the hand-overs if it fails. */
  value: number;
  /** Why it is not in the draw, if it is not. */
  out?: string;
}

export interface Explanation {
  goal: Goal;
  kind: TaskKind;
  /** Those in the draw first. */
  candidates: Standing[];
  /** The pick on the means. An ordinary launch samples, so it may take another of those in the draw. */
  pick?: string;
  why: string;
}

export interface AutoStep {
  name: "route" | "tests" | "base" | "repair" | "hand-over" | "best-of-two";
  status: "running" | "ok" | "failed" | "flagged" | "skipped" | "cancelled";
  text: string;
  /** The other session that it concerns. */
  session?: string;
}

/** `passed` allows failures that are old or flaky. `flagged` means that tests were deleted or skipped. */
export type TestVerdict = "passed" | "failed" | "flagged" | "unclear";

/** A verdict as people are told it: `no-worse` is a pass in which tests that failed on the base commit still fail. */
export type TestResult = TestVerdict | "no-worse";

/** What Auto keeps on a session that it routed. */
export interface AutoState {
  goal: Goal;
  kind: TaskKind;
  important: boolean;
  /** The thinking level that the user asked for, which whoever takes the task on gets too. */
  level?: string;
  pick: Candidate;
  why: string;
  /** The task's earlier attempts, by the sessions that handed it over. */
  tried: Candidate[];
  steps: AutoStep[];
  /** The latest test result. It is about that turn's git `tree`, after that many of the session's `restores`. */
  tests?: { turn: number; verdict: TestVerdict; oldFailures?: true; tree?: string; restores?: number };
  /** The latest turns in which test failures went back to the agent. */
  repaired?: number[];
  /** Set while the steps after a run are under way, from the turn that they began with, and how that `weakened` tests. */
  checking?: { turn: number; repairs: number; cancelled?: boolean; weakened?: string[] };
  /** The user has sent a message, so the task is no longer Auto's to give away. */
  followedUp?: boolean;
  /** Nobody can be asked, so what needs an approval is skipped. */
  unattended?: boolean;
  /** The test command that the user allowed on this session's changes. */
  allowed?: string;
  /** Best of two. `rival` is absent until the second session exists, and `merit` until this one's work is checked. */
  contest?: { rival?: string; merit?: number; label?: "pick" | "runner-up" };
}

type Tested = { auto?: AutoState; turns: number; restores?: number };

/** The test result, unless a later turn or a restore has overtaken it. */
export function currentVerdict({ auto, turns, restores }: Tested): TestResult | undefined {
  const tests = auto?.tests;
  if (tests?.turn !== turns || tests.restores !== restores) return undefined;
  return tests.verdict === "passed" && tests.oldFailures ? "no-worse" : tests.verdict;
}

const WARNINGS: Partial<Record<TestResult, string>> = {
  failed: "The project's tests still fail.",
  flagged: "Tests were deleted, skipped or changed, so this does not count as a pass.",
  unclear: "The project's tests do not pass, and it is not known whether this work is the cause.",
  "no-worse": "No test newly fails, but some that failed before this work still do.",
};

/** What to say beside a session that is done and whose tests are not all passing. It names no test. */
export function testWarning(session: Tested): string | undefined {
  return WARNINGS[currentVerdict(session) ?? "passed"];
}

/** The session that Auto gave the task to, while that one's result stands for this one's. */
export function handedOverTo({ auto, supersededBy }: { auto?: AutoState; supersededBy?: string }): string | undefined {
  if (!supersededBy) return undefined;
  const isByAuto = auto?.steps.some(({ name, session }) => name === "hand-over" && session === supersededBy);
  return isByAuto ? supersededBy : undefined;
}

export interface Rating {
  verdict: "up" | "down";
  note?: string;
}

/** A harness that Auto leaves alone for now. */
export interface Rest {
  agent: string;
  cause: "limit" | "sign-in";
  since: number;
  until: number;
}

export interface AutoModel {
  agent: string;
  family: string;
  tier: Tier;
  levels: string[];
  excluded: boolean;
  tasks: number;
}

export interface AutoOverview {
  models: AutoModel[];
  resting: Rest[];
}
