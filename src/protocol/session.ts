import type { AutoState, Rating } from "./auto.ts";
import type { SideSummary } from "./btw.ts";
import type { Compared } from "./compare.ts";
import type { DiffStat } from "./diff.ts";
import type { Reviewing } from "./findings.ts";
import type { Origin } from "./handoff.ts";
import type { Moved } from "./machines.ts";
import type { Presentation } from "./presentation.ts";
import type { AfterMerge, RecipeOrigin } from "./recipe.ts";
import type { Shipping } from "./ship.ts";
import type { Helper, Team } from "./team.ts";
import type { ToolRules } from "./tool_rules.ts";

export const STATES = ["queued", "running", "waiting", "limited", "done", "failed", "stopped", "interrupted"] as const;
export type State = typeof STATES[number];

/** From fewest rights to most. */
export const MODES = ["plan", "edits", "auto"] as const;
export type Mode = typeof MODES[number];
export const MODE_NAMES: Record<Mode, string> = { plan: "Plan", edits: "Edits", auto: "Full auto" };

export function exceeds(mode: Mode, ceiling: Mode): boolean {
  return MODES.indexOf(mode) > MODES.indexOf(ceiling);
}

/** Who does the work, and with what rights. No model or effort means the harness's default. */
export interface AgentChoice {
  agent: string;
  model?: string;
  effort?: string;
  mode: Mode;
}

/** The commit a session started from, and the branch that pointed there (null on a detached HEAD). */
export interface Base {
  commit: string;
  branch: string | null;
  /** The pull request that it started from. While that is `pending`, `commit` only stands in for its head. */
  pull?: { number: number; repository?: string; pending?: boolean };
  /** An outsider may have written it or the prompt, so its own harness hooks, plugins and MCP config are off. */
  outsider?: boolean;
}

/** Where a session works. `root` is the top of that tree; `repo` is the user's main checkout. */
export type Workspace =
  | { kind: "worktree"; root: string; repo: string; base: Base }
  /** The user's own checkout. It has no base before its first commit. */
  | { kind: "checkout"; root: string; repo: string; base: Base | null }
  | { kind: "folder"; root: string }
  | { kind: "scratch"; root: string };

/** An uploaded file. */
export interface Attachment {
  id: string;
  name: string;
  mediaType: string;
  bytes: number;
}

/** What is missing is unknown, which is not the same as zero. */
export interface Usage {
  /** Every input token, cached ones included. */
  inputTokens?: number;
  cachedTokens?: number;
  outputTokens?: number;
  costUsd?: number;
}

/** How full the model's context was at its latest request, as far as the harness tells. */
export interface ContextUse {
  tokens?: number;
  window?: number;
}

export interface Question {
  text: string;
  /** Suggested answers. Free text is always accepted. */
  choices: string[];
  multiple?: boolean;
}

/** Something an agent wants to do. `subject` is the command, path or URL, or else the tool's arguments. */
export interface Action {
  kind: "shell" | "edit" | "read" | "fetch" | "other";
  tool: string;
  subject: string;
  /** The agent's reason, or the change itself. */
  detail?: string;
}

export type Ask =
  | { kind: "question"; questions: Question[] }
  /**
   * `rule` is what Always adds to the project. Without one there is no Always. With `retry` the harness cannot ask and
   * has refused the call: allowing it starts a turn in Full auto, the only way in which it can be let through.
   * With `byWisp` no agent asks: the action is wisp's own, such as setup, the tests or a push.
   */
  | { kind: "approval"; action: Action; rule?: string; retry?: boolean; byWisp?: boolean };

export const RETRY_NOTE = "This harness cannot allow a single call, so Allow & retry runs one turn in Full auto.";

/** A question or an approval that waits for the user. `helper` is the session that a lead asks it for. */
export type PendingRequest = Ask & { id: string; askedAt: number; helper?: string };

export type Answer =
  /** One answer for each question, or a single text that answers them all. */
  | { kind: "answers"; answers: string[] }
  | { kind: "allow"; always?: boolean }
  | { kind: "deny"; message?: string };

export type FailureCause = "agent" | "sign-in" | "launch" | "setup" | "budget";
export type InterruptionCause = "network" | "sleep" | "upgrade" | "process" | "output";

/** How a turn ended. These are outcomes, not exceptions: each has its own place in the queue. */
export type Ending =
  | { kind: "done" }
  /** `retryAfterMs` is a delay that the harness named, or 0 if it would have tried again without saying when. */
  | { kind: "limited"; reason: string; resetsAt?: number; retryAfterMs?: number }
  | { kind: "failed"; cause: FailureCause; reason: string; hint?: string }
  | { kind: "interrupted"; cause: InterruptionCause; reason: string }
  /** By Stop, or cut short by a follow-up. */
  | { kind: "stopped"; by: "user" | "follow-up" };

export interface Turn extends AgentChoice {
  /** Counted from 1. */
  number: number;
  /** Who asked: the user, wisp on their behalf, or nobody (the agent woke when a background task ended). */
  from: "user" | "wisp" | "agent";
  /** It was not run by this session: it came with a fork or a move, or took place in a terminal or a scratch chat. */
  via?: "fork" | "terminal" | "chat";
  /** The computer that it ran on, if the session has moved since. */
  ranOn?: string;
  prompt: string;
  attachments: Attachment[];
  createdAt: number;
  startedAt?: number;
  endedAt?: number;
  /** Time spent with the agent at work, over every attempt. */
  durationMs: number;
  /** Its events are `firstEvent <= seq < endEvent`; a live turn has no end yet. */
  firstEvent: number;
  endEvent?: number;
  usage: Usage;
  /** Commits that hold the working tree as it was before and after the turn. Git sessions only. */
  checkpoints: { before?: string; after?: string };
  ending?: Ending;
  /** Present once the turn has ended, however it ended, if the agent said or changed anything. */
  presentation?: Presentation;
}

/** A follow-up that waits for the current turn to end. */
export interface QueuedMessage {
  id: string;
  preview: string;
}

export interface BackgroundTask {
  id: string;
  description: string;
}

/** One task from launch to archive. This is the summary that the queue shows; turns and events are read apart. */
export interface Session extends AgentChoice {
  id: string;
  /** Grows with every change, so that a client can drop an older copy. */
  revision: number;
  title: string;
  state: State;
  /** Where the agent works: the workspace's root, or the subfolder of it that the launch came from. */
  cwd: string;
  branch: string | null;
  project: { id: string; name: string; path: string } | null;
  workspace: Workspace;
  also: string[];
  /** The session whose agent launched this one. */
  parent?: string;
  role?: string;
  workstream?: string | null;
  review?: Reviewing;
  team?: Team;
  helper?: Helper;
  origin?: Origin;
  /** The other computer that it is on. Its id is then `ID@machine`, and its paths are that computer's. */
  machine?: string;
  /** Its machine cannot be reached, so this is the last known state. */
  stale?: boolean;
  movedFrom?: Moved;
  /** It holds for as long as `supersededBy` does. */
  movedTo?: Moved;
  /** Its conversation is open in the user's terminal. */
  takenOver?: boolean;
  btw?: SideSummary;
  createdAt: number;
  updatedAt: number;
  /** How many turns it has, which is also the number of the latest. */
  turns: number;
  /** The model and mode that the harness says are in effect, in its own words. */
  reported?: { model?: string; mode?: string };
  /** What is going on right now, while queued or running. */
  activity?: string;
  /** When the agent last printed anything, once that is long ago. */
  quietSince?: number;
  requests: PendingRequest[];
  queued: QueuedMessage[];
  background: BackgroundTask[];
  /** How the latest turn ended; absent while one is under way. */
  ending?: Ending;
  /** When a limited or interrupted session carries on by itself. Stop cancels that. */
  resumeAt?: number;
  /** The latest turn is a finished plan, which Approve and build carries out. */
  planReady: boolean;
  /** One line from the latest presentation. */
  summary?: string;
  usage: Usage;
  context?: ContextUse;
  /** No turn starts or goes on once it has cost this many dollars. */
  maxBudgetUsd?: number;
  toolRules?: ToolRules;
  /** Present when Auto chose who does the work. */
  auto?: AutoState;
  /** The session whose result stands for this one's, until this one is given another turn. Waiting follows it. */
  supersededBy?: string;
  rating?: Rating;
  /** All that the session changed, as of its latest checkpoint. */
  diff?: DiffStat;
  ship?: Shipping;
  recipe?: RecipeOrigin;
  afterMerge?: AfterMerge;
  /** How many restores it has had, undos included. */
  restores?: number;
  comparison?: Compared;
  /** Things the user should know about how it was launched. */
  notes: string[];
  pinned: boolean;
  unread: boolean;
  markedDone: boolean;
  archived: boolean;
}

/** A session with its latest turn. */
export interface SessionDetail extends Session {
  turn: Turn;
}

export const GROUPS = ["needs-you", "working", "done", "archived"] as const;
export type Group = typeof GROUPS[number];

/** Where a session sits in the queue. A helper is shown on its lead's card instead. */
export function groupOf(session: Session): Group | undefined {
  if (session.helper && !session.helper.asksAlone) return undefined;
  if (session.archived) return "archived";
  if (isBusy(session) || session.state === "limited") return "working";
  if (session.state === "waiting") return "needs-you";
  return session.markedDone || session.state === "stopped" ? "done" : "needs-you";
}

/** Whether wisp or the agent is at work on it, so that `wisp wait` goes on waiting. */
export function isBusy(session: Session): boolean {
  return session.state === "queued" || session.state === "running";
}

/** Whether its branch's own harness hooks, plugins and MCP config must stay off. */
export function isUntrusted({ workspace }: Pick<Session, "workspace">): boolean {
  return "base" in workspace && !!workspace.base?.outsider;
}

export function addUsage(a: Usage, b: Usage): Usage {
  const sum = { ...a };
  for (const key of ["inputTokens", "cachedTokens", "outputTokens", "costUsd"] as const) {
    if (b[key] !== undefined) sum[key] = (a[key] ?? 0) + b[key];
  }
  return sum;
}
