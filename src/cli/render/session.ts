import { currentVerdict, handedOverTo, type TestResult } from "../../protocol/auto.ts";
import type { DiffStat } from "../../protocol/diff.ts";
import { type AgentChoice, MODE_NAMES, type Session, type State, type Usage } from "../../protocol/session.ts";
import { tokensText } from "../../protocol/tokens.ts";
import { cyan, dim, green, magenta, red, yellow } from "../terminal.ts";
import { counted, duration, joined, oneLine, upcoming } from "./layout.ts";

const TROUBLE: Partial<Record<TestResult, string>> = { failed: "✗ tests fail", flagged: "✗ tests weakened" };

const STATE_STYLES: Record<State, (text: string) => string> = {
  queued: dim,
  running: cyan,
  waiting: yellow,
  limited: magenta,
  done: green,
  failed: red,
  stopped: dim,
  interrupted: red,
};

export function stateText(state: State): string {
  return STATE_STYLES[state](state);
}

/** Enough of an id for the commands that wisp suggests. */
export function shortId({ id }: { id: string }): string {
  return id.slice(0, 8) + id.slice(12);
}

export function named(session: Session): string {
  return `${cyan(shortId(session))} ${oneLine(session.title)}`;
}

export function choiceText({ agent, model, effort, mode }: AgentChoice): string {
  return `${joined([agent, model, effort], " ")} · ${MODE_NAMES[mode]}`;
}

export function changeText({ added, removed }: Omit<DiffStat, "files">): string {
  return `${green(`+${added}`)} ${red(`-${removed}`)}`;
}

export function statText(stat: DiffStat): string {
  return `${counted(stat.files, "file")} changed, ${changeText(stat)}`;
}

/** What is unknown is left out. */
export function usageText(usage: Usage): string {
  const [counts, { costUsd }] = [tokensText(usage), usage];
  const cost = costUsd !== undefined && `$${costUsd.toFixed(costUsd > 0 && costUsd < 0.01 ? 4 : 2)}`;
  return joined([counts && `tokens ${counts}`, cost], " · ");
}

/** What a busy session is doing. */
export function doing({ activity, quietSince, background }: Session): string {
  return joined([
    quietSince !== undefined && yellow(`silent for ${duration(Date.now() - quietSince)}`),
    activity,
    background.length > 0 && counted(background.length, "background task"),
  ], " · ");
}

/** The one thing most worth knowing about a session besides its state. */
export function gist(session: Session): string {
  const { requests: [request], ending, resumeAt, movedTo } = session;
  if (movedTo && session.supersededBy) return `continues on ${movedTo.machine}`;
  const successor = handedOverTo(session);
  if (successor) return `handed over to ${shortId({ id: successor })}`;
  if (request) return request.kind === "question" ? request.questions[0].text : `Allow ${request.action.subject}?`;
  if (resumeAt) return `resumes at ${upcoming(resumeAt)}`;
  if (ending && "reason" in ending) return ending.reason;
  if (session.planReady) return "plan ready";
  if (!ending) return doing(session);
  // What wisp saw comes before what the agent says of its work.
  return joined([TROUBLE[currentVerdict(session) ?? "unclear"], session.summary], " · ");
}
