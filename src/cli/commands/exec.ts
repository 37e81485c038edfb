import type { Api } from "../../client/client.ts";
import { watch } from "../../client/watch.ts";
import { currentVerdict } from "../../protocol/auto.ts";
import { WispError } from "../../protocol/errors.ts";
import type { TranscriptEvent } from "../../protocol/events.ts";
import { codeBlock, presentationToMarkdown } from "../../protocol/markdown.ts";
import { type Answer, isBusy, type PendingRequest, type Session, type SessionDetail } from "../../protocol/session.ts";
import { confirmed } from "../ask.ts";
import { defineCommand, usageError } from "../command.ts";
import { exitCodeOf } from "../follow.ts";
import { promptFrom, readStdin } from "../input.ts";
import { launched, launchRequest } from "../launching.ts";
import { LAUNCH_OPTIONS } from "../options.ts";
import { autoText, testWarningText } from "../render/auto.ts";
import { joined } from "../render/layout.ts";
import { liveText, proseOf } from "../render/live.ts";
import { endingText } from "../render/report.ts";
import { requestsText } from "../render/request.ts";
import { dim, print, printJson, tell, yellow } from "../terminal.ts";

const ALONE = "This run is unattended, so nobody can answer.";
const SLOW_STDIN_MS = 2000;
/** The longest that a timer can be set for. */
const MAX_SECONDS = 2_000_000;

export default defineCommand({
  summary: "Run one task to its end with nobody to ask, for scripts and CI",
  usage: "[PROMPT...]",
  details:
    "Piped input is added to the prompt, or is the prompt. The answer goes to stdout, and progress to stderr.\n" +
    "With --json it prints a line for each of start, chunk, tool_call, tool_result, content and done.\n" +
    "What the mode does not allow is denied. Ctrl-C and SIGTERM stop the agent.",
  options: {
    timeout: { value: "N", help: "Stop the agent after this many seconds" },
    quiet: { short: "q", help: "Print no progress" },
    ...LAUNCH_OPTIONS,
    wait: { ...LAUNCH_OPTIONS.wait, hidden: true },
  },
  async run(given): Promise<number> {
    const context = { ...given, interactive: false, flags: { ...given.flags, wait: true } };
    const { api, flags } = context;
    if (flags.timeout === 0 || flags.timeout! > MAX_SECONDS) throw usageError(`--timeout takes 1 to ${MAX_SECONDS}`);
    if (flags.on?.includes(",")) throw usageError("exec runs one task, so --on takes one machine");
    const request = { prompt: await promptWithInput(context.args), ...await launchRequest(context) };
    let current: Session = await confirmed(context, (confirm) => api.launch({ ...request, confirm }));

    let cutShort: string | undefined;
    const stop = (why: string): void => {
      if (cutShort) Deno.exit(1);
      cutShort = why;
      api.stop(current.id).catch(() => Deno.exit(1));
    };
    for (const signal of ["SIGINT", "SIGTERM"] as const) Deno.addSignalListener(signal, () => stop(signal));
    if (flags.timeout) setTimeout(() => stop("timeout"), flags.timeout * 1000);

    const progress = (text: string): void => void (!flags.json && !flags.quiet && text && tell(text));
    const { id, title, agent, model, mode, cwd, branch } = current;
    if (flags.json) printJson({ type: "start", session: id, title, agent, model, mode, cwd, branch });
    progress(launched(current));
    const show = (event: TranscriptEvent): void => {
      const line = flags.json && lineOf(event);
      if (line) printJson(line);
      else if (event.type !== "user") progress(liveText(event));
    };
    let session = await runToEnd(api, id, show);
    while (session.supersededBy && !cutShort) {
      current = await api.session(session.supersededBy);
      session = await runToEnd(api, current.id, show);
    }

    const { turn: { presentation }, state, ending, usage, diff } = session;
    const text = presentation ? presentationToMarkdown(presentation, { patches: false }).trim() : "";
    const exitCode = exitCodeOf(session);
    for (const note of session.notes) tell(`${yellow("Note:")} ${note}`);
    if (flags.json) {
      printJson({ type: "content", text });
      const place = { session: session.id, agent: session.agent, cwd: session.cwd, branch: session.branch };
      const tests = currentVerdict(session);
      printJson({ type: "done", ...place, state, exitCode, ending, tests, stoppedBy: cutShort, usage, diff });
      return exitCode;
    }
    if (text) print(text);
    progress(autoText(session));
    const timedOut = cutShort === "timeout" && `It ran past its ${flags.timeout} s.`;
    const trouble = joined([timedOut, endingText(session.turn), requestsText(session), testWarningText(session)]);
    if (trouble) tell(trouble);
    if (diff?.files) progress(dim(`Its changes are in ${session.cwd}`));
    return exitCode;
  },
});

async function promptWithInput(words: string[]): Promise<string> {
  if (Deno.stdin.isTerminal() || words.join() === "-") return await promptFrom(words);
  const timer = setTimeout(() => tell(dim("Reading stdin. If nothing is piped, add </dev/null.")), SLOW_STDIN_MS);
  const input = await readStdin().finally(() => clearTimeout(timer));
  if (!input.trim()) return await promptFrom(words);
  return words.length ? `${words.join(" ")}\n\nPiped input:\n${codeBlock(input)}` : input;
}

async function runToEnd(api: Api, id: string, show: (event: TranscriptEvent) => void): Promise<SessionDetail> {
  for await (const sighting of watch(api, id)) {
    if (sighting.type === "event") show(sighting.event);
    if (sighting.type !== "session" || isBusy(sighting.session)) continue;
    const { session } = sighting;
    // A question that closes the turn is the result.
    if (session.ending || !session.requests.length) return session;
    for (const request of session.requests) {
      await api.answer(id, request.id, refusalOf(request)).catch((error) => {
        if (!(error instanceof WispError) || !["conflict", "unavailable"].includes(error.code)) throw error;
      });
    }
  }
  throw new WispError("unavailable", "The daemon's stream ended");
}

function refusalOf({ kind }: PendingRequest): Answer {
  if (kind === "approval") return { kind: "deny", message: `${ALONE} Go on without it, and say so in your report.` };
  return { kind: "answers", answers: [`${ALONE} Take the safest choice, and say which in your report.`] };
}

function lineOf(event: TranscriptEvent): object | undefined {
  if (event.type === "message") return proseOf(event.text) ? { type: "chunk", text: proseOf(event.text) } : undefined;
  if (event.type === "tool") {
    return { type: "tool_call", id: event.call, name: event.name, kind: event.kind, input: event.subject };
  }
  if (event.type !== "result") return undefined;
  return { type: "tool_result", id: event.call, status: event.status, output: event.output, exitCode: event.exitCode };
}
