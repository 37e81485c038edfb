import { testWarning } from "../protocol/auto.ts";
import { VERBS } from "../protocol/choices.ts";
import { firstLine } from "../protocol/limits.ts";
import type { Presentation } from "../protocol/presentation.ts";
import { type Action, type Answer, groupOf, type PendingRequest, RETRY_NOTE } from "../protocol/session.ts";
import type { Session, Turn } from "../protocol/session.ts";
import { holdsSecret } from "../ship/secrets.ts";
import type { Button, Message } from "./channel.ts";
import { fitted, isPlainCommand, prose } from "./prose.ts";

// What the phone is told about a session. Nothing else of a session ever reaches a channel.

const SUBJECT_CHARS = 300;
const SUMMARY_BYTES = 900;
const CHOICE_BUTTONS = 8;

/** Enough of an id to name a session, with its machine if it is on another. */
export function handleOf(id: string): string {
  return id.slice(0, 6) + id.slice(12);
}

export function titleOf({ title }: Session): string {
  return firstLine(prose(title), 100) || "Untitled";
}

export function about(session: Session): Message["session"] {
  return { id: session.id, title: titleOf(session), state: session.state, project: session.project?.name };
}

/** Which session a message is about, for the line under it. */
export function footOf({ session }: Message): string {
  return session
    ? [session.project && firstLine(session.project, 60), handleOf(session.id)].filter(Boolean).join(" · ")
    : "";
}

/** What a session has for the user right now: each thing that it waits for, or else how it ended. */
export function newsOf(session: Session & { turn?: Turn }): Message[] {
  if (session.archived || !groupOf(session)) return [];
  if (session.requests.length > 0) return session.requests.map((request) => requestMessage(session, request));
  const { ending, parent, supersededBy, markedDone, resumeAt } = session;
  // Its result is for the agent that launched it, or the user ended it, or it carries on by itself in a moment.
  if (!ending || parent || supersededBy || markedDone || ending.kind === "stopped") return [];
  return ending.kind === "interrupted" && resumeAt ? [] : [endingMessage(session)];
}

function requestMessage(session: Session, request: PendingRequest): Message {
  const button = (label: string, answer: Answer): Button => ({
    label,
    order: { kind: "answer", session: session.id, request: request.id, answer },
  });
  const common = {
    id: `${session.id}-${request.id}`,
    kind: request.kind,
    session: about(session),
    request: request.id,
  };
  if (request.kind === "approval") {
    const { action: { kind, tool, subject }, retry, byWisp } = request;
    const wish = byWisp ? "wisp asks" : "It wants";
    const isShown = isShowable(request.action);
    const text = isShown
      ? [`${wish} to ${VERBS[kind]}:\n${subject}`, retry && RETRY_NOTE].filter(Boolean).join("\n\n")
      : `${wish} to use ${firstLine(tool, 60)} with what may be code or a secret, so that is not sent. ` +
        "Allow it from wisp.";
    const allow = isShown ? [button(retry ? "Allow & retry" : "Allow", { kind: "allow" })] : [];
    const buttons = [...allow, button("Deny", { kind: "deny" })];
    return { ...common, title: `Approve? ${titleOf(session)}`, text, buttons };
  }
  const { questions } = request;
  const choiceText = (choice: string): string => firstLine(prose(choice), 200) || "…";
  const text = questions.map(({ text, choices }) =>
    [fitted(prose(text), 1500), ...choices.map((choice, at) => `${at + 1}. ${choiceText(choice)}`)].join("\n")
  ).join("\n\n");
  const choices = questions.length === 1 && !questions[0].multiple ? questions[0].choices : [];
  const buttons = choices.slice(0, CHOICE_BUTTONS)
    .map((choice) => button(firstLine(choiceText(choice), 40), { kind: "answers", answers: [choice] }));
  return { ...common, title: `Question: ${titleOf(session)}`, text, buttons };
}

/** Nobody should allow what they saw only a part of, and a script or a tool's arguments are code. */
function isShowable({ kind, subject }: Action): boolean {
  if (kind === "other" || subject.length > SUBJECT_CHARS || /[\p{C}\p{Zl}\p{Zp}]/u.test(subject)) return false;
  if (holdsSecret(subject)) return false;
  return kind === "shell" ? isPlainCommand(subject) : kind !== "fetch" || !/[?#]|\/\/[^/]*@/.test(subject);
}

function endingMessage(session: Session & { turn?: Turn }): Message {
  const { id, turn, turns, planReady, resumeAt } = session;
  const ending = session.ending!;
  const heading = planReady ? "Plan ready" : ending.kind[0].toUpperCase() + ending.kind.slice(1);
  const said = "reason" in ending ? firstLine(prose(ending.reason), 300) : summaryOf(turn?.presentation);
  const goesOn = resumeAt && `It carries on in ${Math.max(1, Math.round((resumeAt - Date.now()) / 60_000))} min.`;
  const order = { session: id, turn: turns };
  const buttons: Button[] = [];
  if (planReady) buttons.push({ label: "Approve and build", order: { kind: "build", ...order } });
  if (ending.kind !== "done") buttons.push({ label: "Resume", order: { kind: "resume", ...order } });
  return {
    // A turn that keeps meeting its limit is news once.
    id: `${id}-${turns}-${ending.kind === "limited" ? "limited" : turn?.endedAt ?? "ended"}`,
    kind: "finished",
    title: `${heading}: ${titleOf(session)}`,
    text: [ending.kind === "done" && testWarning(session), said, goesOn].filter(Boolean).join("\n") ||
      "It gave no summary.",
    session: about(session),
    buttons,
  };
}

function summaryOf(presentation?: Presentation): string {
  const blocks = presentation?.blocks ?? [];
  const block = blocks.find((each) => each.type === "summary") ?? blocks.find((each) => each.type === "markdown");
  return block ? fitted(prose(block.text), SUMMARY_BYTES) : "";
}

export function reply(id: string, title: string, more: Partial<Message> = {}): Message {
  return { id, kind: "reply", title, text: "", buttons: [], ...more };
}
