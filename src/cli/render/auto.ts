import { type AutoStep, currentVerdict, testWarning } from "../../protocol/auto.ts";
import type { Session } from "../../protocol/session.ts";
import { shortId, statText } from "./session.ts";
import { cyan, dim, green, red, yellow } from "../terminal.ts";
import { joined, oneLine } from "./layout.ts";

const MARKS: Record<AutoStep["status"], string> = {
  running: cyan("…"),
  ok: green("✓"),
  failed: red("✗"),
  flagged: yellow("!"),
  skipped: dim("-"),
  cancelled: dim("-"),
};

/** Why Auto picked what it did, and what it did after the run. */
export function autoText({ auto, diff }: Session): string {
  if (!auto) return "";
  const steps = auto.steps.map(({ status, text, session }) =>
    joined([
      `  ${MARKS[status]} ${oneLine(text)}`,
      status === "cancelled" && dim("(cancelled)"),
      session && cyan(shortId({ id: session })),
    ], " ")
  );
  // The report above is of the last turn, which after a repair or a hand-over is a small part of the work.
  const total = !!(auto.repaired || auto.tried.length) && !!diff?.files && `In all: ${statText(diff)}`;
  return joined([dim(oneLine(`Auto picked ${auto.pick.key}. ${auto.why}`)), ...steps, total]);
}

/** The last word on a session that is done, and so exits with 0, though its tests do not all pass. */
export function testWarningText(session: Session): string {
  const warning = session.state === "done" && testWarning(session);
  return warning ? (currentVerdict(session) === "failed" ? red : yellow)(warning) : "";
}
