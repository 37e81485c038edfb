import { isBusy, type SessionDetail, type Turn } from "../../protocol/session.ts";
import { contextText } from "../../protocol/tokens.ts";
import { bold, cyan, dim, red, yellow } from "../terminal.ts";
import { autoText, testWarningText } from "./auto.ts";
import { blockText } from "./blocks.ts";
import { fileHeading } from "./diff.ts";
import { duration, indent, joined, oneLine, upcoming } from "./layout.ts";
import { afterMergeText } from "./recipe.ts";
import { requestsText } from "./request.ts";
import { choiceText, doing, shortId, stateText, statText, usageText } from "./session.ts";
import { shippingText } from "./shipping.ts";

/** A session as `show` and `wait` print it: what it is, what its latest turn did, and what it needs now. */
export function report(session: SessionDetail): string {
  const { turn, movedFrom, movedTo } = session;
  const choice = choiceText({ ...session, model: session.reported?.model ?? session.model });
  const heading = joined([
    `${cyan(session.id)}  ${stateText(session.state)}  ${bold(oneLine(session.title))}`,
    dim(
      joined([
        choice,
        session.role,
        session.project?.name,
        session.workstream,
        session.branch,
        session.archived && "archived",
      ], " · "),
    ),
    dim(session.machine ? `${session.machine}:${session.cwd}` : session.cwd),
    session.context?.tokens !== undefined && dim(`Context: ${contextText(session.context)}`),
    session.stale && yellow(`${session.machine} is not connected, so this is the last known state. See wisp machines.`),
    movedFrom && `From ${movedFrom.machine}, where it was ${cyan(movedFrom.session)}`,
    movedTo && session.supersededBy && `Continues on ${movedTo.machine} as ${cyan(movedTo.session)}`,
    ...session.notes.map((note) => `${yellow("Note:")} ${note}`),
  ]);
  const body = turnReport(turn, { questions: !session.requests.length, shownTitle: session.title });
  return joined(
    [
      heading,
      body,
      autoText(session),
      situation(session),
      shippingText(session),
      afterMergeText(session),
      requestsText(session),
      testWarningText(session),
      nextStep(session),
    ],
    "\n\n",
  );
}

/** A turn's presentation, how it ended and what it took. */
export function turnReport(turn: Turn, options: { questions?: boolean; shownTitle?: string } = {}): string {
  const { title, blocks = [], unmentioned = [], stat } = turn.presentation ?? {};
  const totals = joined([
    !!stat?.files && statText(stat),
    turn.ending && dim(joined([`turn ${turn.number}`, duration(turn.durationMs), usageText(turn.usage)], " · ")),
  ], dim(" · "));
  // An agent that answers in plain words has left nothing out of a diff.
  const hasDiff = blocks.some(({ type }) => type === "diff");
  const heading = hasDiff ? yellow("Changed, but not mentioned by the agent:") : "Changed:";
  return joined([
    title && title !== options.shownTitle && bold(title),
    ...blocks.filter(({ type }) => type !== "question" || options.questions !== false).map(blockText),
    unmentioned.length > 0 && `${heading}\n${indent(unmentioned.map(fileHeading).join("\n"))}`,
    endingText(turn),
    totals,
  ], "\n\n");
}

export function endingText({ ending }: Turn): string {
  switch (ending?.kind) {
    case "failed":
      return joined([`${red("Failed:")} ${ending.reason}`, ending.hint]);
    case "interrupted":
      return `${red("Interrupted:")} ${ending.reason}`;
    case "limited": {
      const resets = ending.resetsAt !== undefined && ending.resetsAt > Date.now() && upcoming(ending.resetsAt);
      return joined([`${yellow("Usage limit:")} ${ending.reason}`, resets && `It resets at ${resets}.`]);
    }
    case "stopped":
      return ending.by === "user" ? "Stopped." : "Cut short by a follow-up.";
    default:
      return "";
  }
}

function situation(session: SessionDetail): string {
  return joined([
    isBusy(session) && doing({ ...session, background: [] }),
    ...session.background.map(({ description }) => `In the background: ${oneLine(description)}`),
    ...session.queued.map(({ id, preview }) => `Queued follow-up ${dim(id)}: ${oneLine(preview)}`),
  ]);
}

function nextStep(session: SessionDetail): string {
  const id = shortId(session);
  if (session.resumeAt) {
    return `It resumes by itself at ${upcoming(session.resumeAt)}. ${dim(`Cancel: wisp stop ${id}`)}`;
  }
  if (session.requests.length || (session.movedTo && session.supersededBy)) return "";
  if (session.review?.verdict && !isBusy(session)) return dim(`Its findings: wisp review ${id}`);
  if (session.planReady) return dim(`Approve and build: wisp approve ${id}    Change the plan: wisp reply ${id} "…"`);
  if (isBusy(session)) return dim(`Follow it: wisp wait ${id}`);
  if (session.state === "done" || session.state === "waiting") return dim(`Follow up: wisp reply ${id} "…"`);
  return dim(`Carry on: wisp resume ${id}`);
}
