import type { Api } from "../client/client.ts";
import { waitFor } from "../client/wait.ts";
import type { Session, SessionDetail, State } from "../protocol/session.ts";
import { answerInPlace } from "./answering.ts";
import type { Context } from "./command.ts";
import { testWarningText } from "./render/auto.ts";
import { duration, fit, joined, oneLine } from "./render/layout.ts";
import { report, turnReport } from "./render/report.ts";
import { doing } from "./render/session.ts";
import { columns, cyan, dim, print, showStatus, tell } from "./terminal.ts";

const EXIT_CODES: Partial<Record<State, number>> = { done: 0, waiting: 3, limited: 4 };
const SPINNER = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏";
const FRAME_MS = 120;

/** Waits for a session, taking answers in place on a terminal, then prints its result. Returns the exit code. */
export async function follow(
  context: Context,
  id: string,
  { showNote = () => true }: { showNote?: (note: string) => boolean } = {},
): Promise<number> {
  const session = await settledSession(context, id);
  if (context.interactive) tell("");
  context.output(session, () => report({ ...session, notes: session.notes.filter(showNote) }));
  const warning = context.flags.json && testWarningText(session);
  if (warning) tell(warning);
  return exitCodeOf(session);
}

export function exitCodeOf({ state }: Session): number {
  return EXIT_CODES[state] ?? 1;
}

/** The waiting part of `follow`. */
export async function settledSession({ api, flags, interactive }: Context, id: string): Promise<SessionDetail> {
  while (true) {
    const settled = await untilSettled(
      api,
      id,
      !flags.json && Deno.stderr.isTerminal() && Deno.env.get("TERM") !== "dumb",
    );
    id = settled.id;
    const session = await api.session(id);
    if (session.state === "running" || session.state === "queued") continue;
    if (interactive && session.state === "waiting" && session.requests.length) {
      // A request that closes a turn follows from what the turn said. A turn that is only held has its report to come.
      if (session.ending && session.turn.presentation) print(`\n${turnReport(session.turn, { questions: false })}`);
      if (await answerInPlace(api, session, session.requests[0])) continue;
    }
    return session;
  }
}

/** What a command that sets a session going does next: waits if asked to, or else says what it did. */
export async function acknowledge(
  context: Context & { flags: { wait?: boolean } },
  session: Session,
  text: string,
): Promise<number> {
  if (!context.flags.wait) {
    context.output(session, () => text);
    return 0;
  }
  if (!context.flags.json) tell(text);
  return await follow(context, session.id, { showNote: () => false });
}

async function untilSettled(api: Api, id: string, live: boolean): Promise<Session> {
  const startedAt = Date.now();
  let latest: Session | undefined;
  let offline = false;
  let frame = 0;
  const draw = (): void => {
    if (!latest) return;
    const spinner = cyan(SPINNER[frame++ % SPINNER.length]);
    const text = offline ? "waiting for the daemon" : oneLine(doing(latest) || latest.state);
    showStatus(fit(joined([spinner, dim(duration(Date.now() - startedAt)), text], " "), columns(Deno.stderr) - 1));
  };
  const timer = live ? setInterval(draw, FRAME_MS) : undefined;
  let told = false;
  try {
    return await waitFor(api, id, {
      onChange(session): void {
        latest = session;
        offline = told = false;
      },
      onOffline(error): void {
        offline = true;
        const hint = (error as { hint?: string }).hint;
        if (told || !hint) return;
        told = true;
        tell(dim(`${(error as Error).message.replace(/\.?$/, ".")} Still waiting. ${hint}`));
      },
    });
  } finally {
    clearInterval(timer);
    showStatus("");
  }
}
