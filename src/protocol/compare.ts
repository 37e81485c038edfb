import { currentVerdict, type TestResult } from "./auto.ts";
import type { AgentChoice, SessionDetail, Turn } from "./session.ts";

export const MAX_CONTENDERS = 8;

export type Contender = Omit<AgentChoice, "mode">;

/** What marks a session as one of several attempts at a task. */
export interface Compared {
  /** The id of the first of them, which they all carry. */
  id: string;
  outcome?: "kept" | "passed-over";
}

export interface TestSummary {
  tone: "success" | "danger" | "warning" | "neutral";
  text: string;
}

const VERDICTS: Record<TestResult, TestSummary> = {
  passed: { tone: "success", text: "Passed" },
  "no-worse": { tone: "neutral", text: "No new failures" },
  failed: { tone: "danger", text: "Failed" },
  flagged: { tone: "warning", text: "Tests were removed or skipped" },
  unclear: { tone: "neutral", text: "Unclear" },
};

/** wisp's own test result for the latest turn, or else how the commands in its presentation went in the transcript. */
export function testsOf({ turn, ...session }: SessionDetail): TestSummary {
  const verdict = currentVerdict(session);
  if (verdict) return VERDICTS[verdict];
  const commands = turn.presentation?.blocks.flatMap((block) => block.type === "command" ? block.evidence : []) ?? [];
  if (commands.length === 0) return { tone: "neutral", text: turn.ending ? "None shown" : "" };
  const seen = commands.filter((evidence) => evidence.kind === "seen");
  const passed = seen.filter(({ failed }) => !failed).length;
  const tone = passed < seen.length ? "danger" : passed < commands.length ? "warning" : "success";
  const unverified = seen.length < commands.length ? `, ${commands.length - seen.length} unverified` : "";
  return { tone, text: `${passed} of ${commands.length} commands passed${unverified}` };
}

/** How long the agent has worked, over all its turns. */
export function workedMs(turns: Turn[]): number {
  return turns.reduce((total, { durationMs }) => total + durationMs, 0);
}
