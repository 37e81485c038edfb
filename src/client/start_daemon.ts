import type { Env } from "../process/exec.ts";
import { DAEMON_V8_FLAGS } from "../process/heap.ts";
import type { Home } from "../process/home.ts";
import { selfCommand } from "../process/self.ts";
import { outsideRun, sessionEnv, TERMINAL_TAG_VARIABLE } from "../process/session_env.ts";
import { type ErrorBody, WispError } from "../protocol/errors.ts";
import type { DaemonRecord } from "../protocol/status.ts";
import { VERSION } from "../protocol/version.ts";
import { type Installed, installedService, runsThisProgram } from "../service/installed.ts";
import { findDaemon, ifExists, isOlder, runToken, sleep, stopMarker, tokenFor, wasReinstalled } from "./find_daemon.ts";
import { send } from "./loopback.ts";

export interface StartOptions {
  port?: number;
  /** `asked` is by the user, whose environment it then keeps. `recovery` gives way to `wisp daemon stop`. */
  reason: "asked" | "needed" | "recovery";
  /** Replace a daemon of any version, not only an older one. */
  restart?: boolean;
}

const POLL_MS = 5;
/** Counted in polls rather than by the clock, which runs on while a laptop sleeps. About a minute. */
const MAX_POLLS = 10_000;

/** Where a detached daemon leaves the `ErrorBody` that says why it could not start. */
export function failureFile(home: Home): string {
  return `${home.dir}/daemon.failed`;
}

/** The folder's daemon, started if there is none and replaced if it is older than this program or its files. */
export async function startDaemon(home: Home, options: StartOptions): Promise<DaemonRecord> {
  const outcome = await inTurn(home, async () => {
    const running = await settled(home);
    if (running) {
      const outdated = (isOlder(running.version, VERSION) || wasReinstalled(running)) && runToken(home) === undefined;
      if (!outdated && !options.restart) return running;
      if (isInTerminal()) return { toReplace: running };
      await shutDown(home, running);
    } else if (options.reason === "recovery" && ifExists(() => Deno.statSync(stopMarker(home)))) {
      throw new WispError("unavailable", "The daemon was stopped", { hint: "Start it with wisp daemon start." });
    }
    // A service has the port that it was installed with.
    const service = options.port === undefined && installedService(home);
    return service && runsThisProgram(service) && await startAsService(home, service) ||
      await spawn(home, { ...options, port: options.port ?? keptPort(running) });
  });
  return "toReplace" in outcome ? await replaceFromOutside(home, outcome.toReplace, options) : outcome;
}

/** In a session's terminal, which ends with its daemon. */
export function isInTerminal(): boolean {
  return Deno.env.has(TERMINAL_TAG_VARIABLE);
}

/** Leaves it to an orphan, since all that descends from the terminal ends between the stop and the start. */
async function replaceFromOutside(home: Home, { pid }: DaemonRecord, { port }: StartOptions): Promise<DaemonRecord> {
  const command = selfCommand(["daemon", "replace", ...port === undefined ? [] : [`--port=${port}`]]);
  await detach(home, ["/bin/sh", "-c", '"$@" &', "sh", ...command], sessionEnv).status;
  return await poll(home, "restart", async () => {
    const found = await findDaemon(home);
    return found.kind === "running" && found.record.pid !== pid && found.record;
  });
}

function detach(home: Home, [program, ...args]: string[], filter: (env: Env) => Env): Deno.ChildProcess {
  const env = { ...filter(Deno.env.toObject()), WISP_HOME: home.dir };
  const stdio = { stdin: "null", stdout: "null", stderr: "null" } as const;
  return new Deno.Command(program, { args, cwd: "/", clearEnv: true, env, detached: true, ...stdio }).spawn();
}

/** Stops the daemon and returns what it was, or undefined if there was none. Agents keep working. */
export function stopDaemon(home: Home): Promise<DaemonRecord | undefined> {
  return inTurn(home, async () => {
    const running = await settled(home);
    // First, since a command in a session's terminal ends with the daemon.
    Deno.writeTextFileSync(stopMarker(home), "");
    try {
      if (running) await shutDown(home, running);
    } catch (error) {
      ifExists(() => Deno.removeSync(stopMarker(home)));
      throw error;
    }
    return running;
  });
}

/** A replacement takes over its forerunner's port, where the app is open, unless another is asked for. */
function keptPort(replaced: DaemonRecord | undefined): number | undefined {
  return Deno.env.get("WISP_PORT") ? undefined : replaced?.port;
}

/** Of all the commands that want to start or stop this folder's daemon, one acts at a time. */
async function inTurn<T>(home: Home, act: () => Promise<T>): Promise<T> {
  ifExists(() => Deno.mkdirSync(home.dir, { recursive: true, mode: 0o700 }));
  const turn = ifExists(() => Deno.openSync(`${home.dir}/start.lock`, { create: true, write: true, mode: 0o600 }));
  if (!turn) throw new WispError("unavailable", `Cannot create wisp's data folder, ${home.dir}`);
  try {
    await turn.lock(true);
    return await act();
  } finally {
    turn.close();
  }
}

async function poll<T>(home: Home, action: string, check: () => Promise<T | false>): Promise<T> {
  for (let polls = 0; polls < MAX_POLLS; polls++) {
    const result = await check();
    if (result !== false) return result;
    await sleep(POLL_MS);
  }
  throw new WispError("unavailable", `The daemon did not ${action} within a minute`, { hint: `See ${home.log}.` });
}

function settled(home: Home): Promise<DaemonRecord | undefined> {
  return poll(home, "answer", async () => {
    const found = await findDaemon(home);
    if (found.kind === "starting") return false;
    return found.kind === "running" ? found.record : undefined;
  });
}

async function shutDown(home: Home, { pid, port }: DaemonRecord): Promise<void> {
  if (runToken(home) !== undefined) throw new WispError("forbidden", "An agent cannot stop the daemon that runs it");
  // It may hang up before it answers. The lock tells whether it has gone.
  const request = { method: "POST", signal: AbortSignal.timeout(10_000) };
  const response = await send({ port, token: tokenFor(home) }, "/api/shutdown", request).catch(() => undefined);
  if (response && !response.ok) {
    throw new WispError("unavailable", `The daemon refused to stop (HTTP ${response.status})`, {
      hint: `End it with: kill ${pid}`,
    });
  }
  await poll(home, `stop (its pid is ${pid})`, async () => {
    const found = await findDaemon(home);
    return found.kind === "absent" || (found.kind === "running" && found.record.pid !== pid);
  });
}

/** Undefined if its manager cannot be reached, as over ssh to a Mac that nobody is logged in to. */
async function startAsService(home: Home, service: Installed): Promise<DaemonRecord | undefined> {
  ifExists(() => Deno.removeSync(failureFile(home)));
  if (!await (await import("../service/service.ts")).startService(service)) return undefined;
  return await poll(home, "start", async () => {
    const found = await findDaemon(home);
    if (found.kind === "running") return found.record;
    if (ifExists(() => Deno.readTextFileSync(failureFile(home)))) throw startFailure(home, { code: 1, signal: null });
    return false;
  });
}

function spawn(home: Home, { port, reason }: StartOptions): Promise<DaemonRecord> {
  ifExists(() => Deno.removeSync(failureFile(home)));
  const inherited = reason === "asked";
  const flags = [...inherited ? ["--inherited"] : [], ...port === undefined ? [] : [`--port=${port}`]];
  const command = selfCommand(["daemon", "run", ...flags], { v8Flags: DAEMON_V8_FLAGS });
  const child = detach(home, command, inherited ? outsideRun : sessionEnv);
  let exit: Deno.CommandStatus | undefined;
  child.status.then((status) => exit = status);
  child.unref();
  return poll(home, "start", async () => {
    const exited = exit;
    const found = await findDaemon(home);
    if (found.kind === "running") return found.record;
    if (exited && found.kind === "absent") throw startFailure(home, exited);
    return false;
  });
}

function startFailure(home: Home, { code, signal }: Omit<Deno.CommandStatus, "success">): WispError {
  const text = ifExists(() => Deno.readTextFileSync(failureFile(home)));
  if (!text) {
    return new WispError("unavailable", `The daemon ended as it started (${signal ?? `exit code ${code}`})`, {
      hint: "Run wisp --foreground to see why.",
    });
  }
  const { error } = JSON.parse(text) as ErrorBody;
  return new WispError(error.code, error.message, { hint: error.hint });
}
