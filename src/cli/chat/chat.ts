import type { Api } from "../../client/client.ts";
import { listCommands } from "../../client/instructions.ts";
import { readWhere } from "../../client/roles.ts";
import { watch } from "../../client/watch.ts";
import { sideCommandOf } from "../../protocol/btw.ts";
import { chosen } from "../../protocol/choices.ts";
import type { TranscriptEvent } from "../../protocol/events.ts";
import type { UserCommand } from "../../protocol/instructions.ts";
import type { LaunchRequest } from "../../protocol/requests.ts";
import { type AgentChoice, isBusy, type Session, type SessionDetail, type Turn } from "../../protocol/session.ts";
import { answerInPlace } from "../answering.ts";
import { asideText } from "../aside.ts";
import { confirmed } from "../ask.ts";
import { isHalted } from "../choosing.ts";
import type { Context } from "../command.ts";
import { errorBody } from "../failure.ts";
import { absolute, shellEnv, uploadAll } from "../input.ts";
import { launched, launchRequest } from "../launching.ts";
import type { LAUNCH_OPTIONS } from "../options.ts";
import { testWarningText } from "../render/auto.ts";
import { duration, fit, indent, joined, oneLine } from "../render/layout.ts";
import { liveText, proseOf } from "../render/live.ts";
import { turnReport } from "../render/report.ts";
import { shortId } from "../render/session.ts";
import { bold, columns, cyan, dim, red, tell, yellow } from "../terminal.ts";
import { Preview } from "./preview.ts";
import { Prompt } from "./prompt.ts";
import { commandNames, runSlash } from "./slash.ts";

type ChatContext = Context<typeof LAUNCH_OPTIONS>;

const SPINNER = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏";
const FRAME_MS = 120;
/** How much of a turn that is under way is shown on coming back to it. */
const RECENT_EVENTS = 30;

/** A chat with a new session, or with the one of that `id`. */
export async function chat(context: ChatContext, { id, prompt }: { id?: string; prompt?: string }): Promise<number> {
  await new Chat(context).run(id, prompt);
  return 0;
}

export class Chat {
  readonly api: Api;
  readonly context: ChatContext;
  /** Absent until the first message. */
  session?: Session;
  /** What the next message switches to. */
  switches: Partial<AgentChoice> & { title?: string } = {};
  files: string[];
  commands: UserCommand[] = [];
  readonly #left = Promise.withResolvers<void>();
  readonly #prompt = new Prompt({
    message: (text) => this.#enqueue(text),
    interrupt: () => this.#interrupt(),
    end: () => this.leave(),
    complete: (start) => start.startsWith("/") ? commandNames(this).filter((name) => name.startsWith(start)) : [],
  });
  readonly #preview: Preview;
  #launch?: Omit<LaunchRequest, "prompt">;
  #watching?: AbortController;
  #work = Promise.resolve();
  #spinner?: ReturnType<typeof setInterval>;
  #isOffline = false;
  #isLeaving = false;
  #wasInterrupted = false;
  /** Sent from here, and so on the screen already. */
  #typed: string[] = [];
  /** What the agent has said in this turn, which its report need not repeat. */
  #said: string[] = [];
  /** The notes, requests and endings that have been shown. */
  #shown = new Set<string>();

  constructor(context: ChatContext) {
    this.api = context.api;
    this.#preview = new Preview(context.api);
    this.context = { ...context, flags: { ...context.flags, attach: undefined } };
    this.files = context.flags.attach ?? [];
  }

  async run(id: string | undefined, first: string | undefined): Promise<void> {
    if (id) this.switches = this.context.flags.mode ? { mode: this.context.flags.mode } : {};
    else this.#launch = await launchRequest(this.context);
    tell(`${bold("wisp chat")} ${dim("· /help for commands · Ctrl-C stops the agent · Ctrl-D leaves")}`);
    if (id) await this.open(id);
    const cwd = this.session?.machine ? undefined : this.session?.project?.path ?? this.#launch?.cwd;
    this.commands = await listCommands(this.api, cwd).catch(() => []);
    this.#relabel();
    this.#prompt.open();
    if (first?.trim()) {
      this.say(`${cyan("›")} ${first}`);
      this.#enqueue(first);
    }
    await this.#left.promise;
    await this.#work;
    this.#isLeaving = true;
    const { session } = this;
    this.detach();
    this.#prompt.close();
    if (!session) return;
    tell(
      dim(`${isBusy(session) ? "It goes on in the background. " : ""}Come back with: wisp resume ${shortId(session)}`),
    );
  }

  say(text: string): void {
    if (text) this.#prompt.above(text);
  }

  leave(): void {
    this.#left.resolve();
  }

  /** Leaves the session to itself. The next message launches another. */
  detach(): void {
    this.#watching?.abort();
    this.session = undefined;
    this.#shown.clear();
    this.#relabel();
  }

  /** Goes on with an existing session, from its latest turn. */
  async open(id: string): Promise<void> {
    const session = await this.api.session(id);
    const { total } = await this.api.events(session.id, { limit: 0 });
    const { turn } = session;
    this.say(`${launched(session)}\n\n${dim(`› ${oneLine(turn.prompt.slice(0, 300))}`)}`);
    this.#typed = [turn.prompt];
    this.#follow(session, turn.ending ? total : Math.max(turn.firstEvent, total - RECENT_EVENTS));
  }

  /** Who the next message goes to. */
  async choice(): Promise<AgentChoice> {
    const { agent, model, effort, mode } = this.session ?? await this.#firstChoice();
    const now = { agent, model, effort, mode, ...this.switches };
    const named = (word?: string): string | undefined => word === "default" ? undefined : word;
    return { ...now, model: named(now.model), effort: named(now.effort) };
  }

  async #firstChoice(): Promise<AgentChoice> {
    const { cwd = absolute(), agent, role, profile, model, effort, mode } = this.#launch ?? {};
    const { values } = await readWhere(this.api, { cwd, agent, role, profile });
    return {
      agent: values.agent!.value!,
      model: model ?? values.model?.value,
      effort: effort ?? values.effort?.value,
      mode: mode ?? values.mode!.value!,
    };
  }

  /** Lends the terminal to something else that asks the user. */
  async aside<T>(job: () => Promise<T>): Promise<T> {
    this.#prompt.close();
    return await job().finally(() => this.#isLeaving || this.#prompt.open());
  }

  async send(text: string): Promise<void> {
    const { api, session } = this;
    const attachments = await uploadAll(api, this.files);
    const switches = Object.fromEntries(Object.entries(this.switches).filter(([, value]) => value));
    this.#typed.push(text);
    if (!session) await this.#start({ prompt: text, attachments, ...switches });
    else {
      const question = !session.btw?.thread && session.requests.find((request) => request.kind === "question");
      const prompt = question && question.questions.length === 1 ? chosen(question.questions[0], text) : text;
      // A switch cannot join a running turn.
      const delivery = !isBusy(session) ? undefined : Object.keys(switches).length ? "queue" : "steer";
      const replied = await api.reply(session.id, {
        prompt,
        attachments,
        delivery,
        env: this.env(),
        stream: true,
        ...switches,
      });
      if (replied.aside) {
        asideText(api, session.id, replied.aside).then(
          (answer) => this.say(indent(answer, dim("btw │ "))),
          (error) => this.#fail(error),
        );
        if (sideCommandOf(text)) return;
      } else if (replied.queued.length > session.queued.length) this.say(dim("Queued until this turn ends."));
      this.#note(replied);
    }
    [this.switches, this.files] = [{}, []];
  }

  async #start(fields: Partial<LaunchRequest> & { prompt: string }): Promise<void> {
    const launch = this.#launch ??= await this.aside(() => launchRequest(this.context));
    // A model and a level belong to their harness.
    const request = { ...launch, ...fields.agent && { model: undefined, effort: undefined }, ...fields };
    const send = (confirm?: true): Promise<Session> => this.api.launch({ ...request, stream: true, confirm });
    const session = await send(this.context.flags.yes || undefined).catch((error) => {
      if (error.code !== "unconfirmed") throw error;
      return this.aside(() => confirmed(this.context, send));
    });
    launch.title = undefined;
    this.say(launched(session));
    this.#follow(session, 0);
  }

  /** A session of another project must not get this shell's variables. */
  env(): Record<string, string> | undefined {
    const { project, cwd } = this.session ?? {};
    const isOurs = this.#launch || [project?.path, cwd].some((path) => `${absolute()}/`.startsWith(`${path}/`));
    return isOurs ? shellEnv() : undefined;
  }

  #enqueue(text: string): void {
    this.#wasInterrupted = false;
    this.#work = this.#work.then(async () => void (await runSlash(this, text) || await this.send(text)))
      .catch((error) => this.#fail(error));
  }

  #fail(thrown: unknown): void {
    const { message, hint } = errorBody(thrown).error;
    this.say(joined([`${red("wisp:")} ${message}`, hint && dim(hint)]));
  }

  #interrupt(): void {
    this.#work = this.#work.then(async () => {
      if (this.session && !this.session.ending) return this.#note(await this.api.stop(this.session.id));
      if (this.#wasInterrupted) return this.leave();
      this.#wasInterrupted = true;
      this.say(dim("Press Ctrl-C again, or Ctrl-D, to leave."));
    }).catch((error) => this.#fail(error));
  }

  #follow(session: Session, from: number): void {
    this.detach();
    this.#said = [];
    this.#note(session);
    let turn = session.turns;
    const { signal } = this.#watching = new AbortController();
    (async () => {
      for await (const sighting of watch(this.api, session.id, { from, signal })) {
        if (signal.aborted) return;
        this.#isOffline = sighting.type === "offline";
        if (sighting.type === "event") {
          // A queued message starts its turn with no rest in between, and the last one still has a report.
          for (; turn < sighting.event.turn; turn++) {
            this.#showEnding((await this.api.turns(session.id, { from: turn, limit: 1 }))[0]);
          }
          this.#showEvent(sighting.event);
        }
        if (sighting.type === "session") await this.#showSession(sighting.session).catch((error) => this.#fail(error));
      }
    })().catch((error) => {
      if (signal.aborted) return;
      this.#fail(error);
      this.detach();
    });
  }

  #note(session: Session): void {
    if (this.session?.id === session.id && this.session.revision > session.revision) return;
    this.session = session;
    this.#relabel();
  }

  #showEvent(event: TranscriptEvent): void {
    if (event.type === "request" || (event.type === "answer" && this.#shown.has(event.request))) return;
    if (event.type === "user" && this.#typed.includes(event.text)) {
      return void this.#typed.splice(this.#typed.indexOf(event.text), 1);
    }
    if (event.type === "message") {
      this.#said.push(proseOf(event.text));
      this.#preview.clear();
    }
    this.say(liveText(event));
  }

  async #showSession(session: SessionDetail): Promise<void> {
    this.#note(session);
    for (const note of session.notes.filter((note) => this.#isNew(note))) this.say(`${yellow("Note:")} ${note}`);
    const { turn, requests, supersededBy } = session;
    if (session.ending) {
      const next = session.planReady
        ? "/build carries the plan out."
        : isHalted(session.state) && "/resume carries on.";
      this.#showEnding(turn, next || testWarningText(session));
      if (session.unread) await this.api.update(session.id, { unread: false });
    }
    if (supersededBy) return await this.open(supersededBy);
    const [request] = requests;
    if (!request || !this.#isNew(request.id)) return;
    await this.#work;
    let isInterrupted = false;
    const isAnswered = await this.aside(() => answerInPlace(this.api, session, request, () => isInterrupted = true));
    if (isInterrupted) this.#interrupt();
    else if (!isAnswered) this.leave();
  }

  #isNew(key: string): boolean {
    return !this.#shown.has(key) && !!this.#shown.add(key);
  }

  #showEnding(turn: Turn, next = ""): void {
    if (!this.#isNew(`${turn.number} ${turn.endedAt}`)) return;
    const { presentation } = turn;
    const blocks = presentation?.blocks.filter((block) =>
      !(block.type === "markdown" || block.type === "summary") ||
      !this.#said.some((text) => text.includes(block.text.trim()))
    );
    const unsaid = { ...turn, presentation: presentation && { ...presentation, blocks: blocks! } };
    this.say(`${joined([turnReport(unsaid, { questions: false }), dim(next)])}\n`);
    this.#said = [];
  }

  #relabel(): void {
    const { session } = this;
    const mark = `${session?.btw?.thread ? dim("btw ") : ""}${cyan("›")} `;
    if (!session || !isBusy(session)) {
      clearInterval(this.#spinner);
      this.#spinner = undefined;
      this.#preview.clear();
      this.#prompt.label = mark;
      return;
    }
    const since = Date.now();
    this.#spinner ??= setInterval(() => {
      const elapsed = Date.now() - since;
      const activity = this.#isOffline ? "waiting for the daemon" : this.#prompt.isEmpty && this.session?.activity;
      const status = joined([duration(elapsed), activity && fit(oneLine(activity), columns(Deno.stderr) / 2)], " ");
      const spinner = cyan(SPINNER[Math.floor(elapsed / FRAME_MS) % SPINNER.length]);
      if (!this.#isOffline) this.#preview.poll(this.session!.id);
      this.#prompt.label = `${this.#preview.text()}${spinner} ${dim(status)} ${mark}`;
    }, FRAME_MS);
  }
}
