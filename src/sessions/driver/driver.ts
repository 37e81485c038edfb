import { tidyHeap } from "../../process/heap.ts";
import { messageOf, WispError } from "../../protocol/errors.ts";
import type { Ending } from "../../protocol/session.ts";
import type { Engine } from "../engine.ts";
import { holdsSlot, needsDriving, type Run, type SessionState } from "../lifecycle/state.ts";
import { admit, end, resume } from "../lifecycle/turns.ts";
import { closeTurn, runSettleHolds } from "./closing.ts";
import { Job } from "./job.ts";
import { LiveRun } from "./live_run.ts";
import { prepareTurn, SetupFailure } from "./preparing.ts";

const TICK_MS = 25;
/** Runs that are being paced all read on the same ticks, so that they share a transaction. */
const TICKS_PER_BEAT = 10;
/** Each commit of a run's output leaves the state before it behind, long-lived enough to be in the old generation. */
const TICKS_PER_TIDYING = 200;
const RETRY_MS = 2000;
/** Timers stand still during sleep, so a far-off time is looked at again this often. */
const CLOCK_CHECK_MS = 10_000;

/**
 * Makes the world match the stored state. After every change it looks at what the session's phase needs and starts
 * that unless it is under way. Recovery from a crash is nothing more than looking at every active session once.
 */
export class Driver {
  readonly #engine: Engine;
  readonly #jobs = new Map<string, Job>();
  readonly #runs = new Map<string, LiveRun>();
  readonly #timers = new Map<string, ReturnType<typeof setTimeout>>();
  /** In the order they queued. */
  readonly #queued = new Set<string>();
  readonly #slots = new Set<string>();
  #ticks = 0;
  #ticker?: ReturnType<typeof setInterval>;

  constructor(engine: Engine) {
    this.#engine = engine;
    engine.ledger.listen((step) => this.#drive(step));
    engine.settings.onChange(() => this.#admitQueued());
  }

  get liveRuns(): number {
    return this.#runs.size;
  }

  /** Picks up all that the daemon before this one left. */
  async recover(): Promise<void> {
    const { records, ledger, home, log, disk } = this.#engine;
    disk.look();
    const states = await Promise.all((await records.activeIds()).map((id) => ledger.read(id)));
    for (const { session, work } of states) {
      if (holdsSlot(work)) this.#slots.add(session.id);
      if (work.run) {
        this.#follow(session.id, work.run).adopt(work.run).catch((error) => log.error("Cannot adopt", error));
      }
    }
    // The folder of a run that ended just before the crash.
    for (const { name } of await Array.fromAsync(Deno.readDir(home.runs)).catch(() => [])) {
      if (!states.some(({ work }) => work.run?.id === name)) {
        await Deno.remove(`${home.runs}/${name}`, { recursive: true });
      }
    }
    for (const state of states.sort((a, b) => a.work.turn.createdAt - b.work.turn.createdAt)) {
      this.#drive(ledger.peek(state.session.id) ?? state);
    }
    if (states.length > 0) log.info(`Picked up ${states.length} sessions, with ${this.#runs.size} runs`);
  }

  /** Takes a slot for a session that is about to be stored, which saves a commit. Give it back if storing fails. */
  reserveSlot(id: string): boolean {
    const free = this.#queued.size === 0 && this.#slots.size < this.#engine.settings.current.maxRunning;
    if (free) this.#slots.add(id);
    return free;
  }

  releaseSlot(id: string): void {
    if (this.#slots.delete(id)) this.#admitQueued();
  }

  #drive(state: SessionState): void {
    const { session: { id, resumeAt }, work } = state;
    const run = this.#runs.get(id);
    if (run && run.id !== work.run?.id) this.#unfollow(id);
    else run?.poke();

    const job = this.#jobs.get(id);
    if (!job) this.#startJob(state);
    else if (job.epoch !== work.epoch) job.abort();

    if (work.phase.kind === "queued") this.#queued.add(id);
    else this.#queued.delete(id);
    if (holdsSlot(work)) this.#slots.add(id);
    else if (work.phase.kind !== "queued") this.#slots.delete(id);
    this.#admitQueued();

    clearTimeout(this.#timers.get(id));
    this.#timers.delete(id);
    if (resumeAt !== undefined) this.#resumeAt(id, resumeAt);
    if (work.answered.length > 0) this.#engine.callers.rescue(id).catch((error) => this.#failed(id, error));
  }

  #redrive(id: string): void {
    const state = this.#engine.ledger.peek(id);
    if (state && needsDriving(state)) this.#drive(state);
  }

  #failed(id: string, error: unknown): void {
    this.#engine.log.error(`Cannot move ${id} on`, error);
    setTimeout(() => this.#redrive(id), RETRY_MS);
  }

  #admitQueued(): void {
    const { ledger, settings } = this.#engine;
    for (const id of this.#queued) {
      const uncapped = ledger.peek(id)?.work.uncapped;
      if (!uncapped && !this.#slots.has(id) && this.#slots.size >= settings.current.maxRunning) continue;
      this.#queued.delete(id);
      if (!uncapped) this.#slots.add(id);
      ledger.apply(id, admit).catch((error) => this.#failed(id, error));
    }
  }

  #resumeAt(id: string, at: number): void {
    const due = (): void => {
      if (Date.now() < at) return this.#resumeAt(id, at);
      this.#engine.ledger.apply(id, (step) => step.session.resumeAt === at && resume(step))
        .catch((error) => this.#failed(id, error));
    };
    this.#timers.set(id, setTimeout(due, Math.min(at - Date.now(), CLOCK_CHECK_MS)));
  }

  #startJob({ session: { id }, work }: SessionState): void {
    const { kind } = work.phase;
    if (kind !== "preparing" && kind !== "held" && !(kind === "closing" && !work.run?.ending)) return;
    const job = new Job(this.#engine, id, work.epoch);
    this.#jobs.set(id, job);
    const running = kind === "preparing" ? this.#prepare(job) : kind === "held" ? runSettleHolds(job) : closeTurn(job);
    running.catch(async (error) => {
      if (job.signal.aborted) return;
      this.#engine.log.error(`Cannot move ${id} on from ${kind}`, error);
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    }).finally(() => {
      this.#jobs.delete(id);
      this.#redrive(id);
    });
  }

  async #prepare(job: Job): Promise<void> {
    try {
      await prepareTurn(job, (run) => this.#follow(job.id, run));
    } catch (error) {
      if (job.signal.aborted) return;
      const known = error instanceof SetupFailure ? error.cause : error;
      if (!(known instanceof WispError)) this.#engine.log.error(`Cannot start a turn of ${job.id}`, known);
      const ending: Ending = {
        kind: "failed",
        cause: error instanceof SetupFailure ? "setup" : "launch",
        reason: messageOf(known),
        hint: known instanceof WispError ? known.hint : undefined,
      };
      await job.apply((step) => end(step, ending));
    }
  }

  #follow(id: string, run: Run): LiveRun {
    const live = new LiveRun(this.#engine, id, run);
    this.#runs.set(id, live);
    this.#ticker ??= setInterval(() => {
      const elapsedMs = this.#engine.sleep.tick(Date.now());
      const isBeat = ++this.#ticks % TICKS_PER_BEAT === 0;
      if (isBeat) this.#engine.disk.look();
      if (this.#ticks % TICKS_PER_TIDYING === 0) tidyHeap();
      for (const each of this.#runs.values()) each.tick(elapsedMs, isBeat);
    }, TICK_MS);
    return live;
  }

  #unfollow(id: string): void {
    this.#runs.delete(id);
    if (this.#runs.size > 0) return;
    clearInterval(this.#ticker);
    this.#ticker = undefined;
    this.#engine.sleep.rest();
  }
}
