import { messageOf, WispError } from "../protocol/errors.ts";

export type Env = Record<string, string>;

export interface ExecOptions {
  cwd?: string;
  /** The whole environment. Without it the program gets this process's. */
  env?: Env;
  input?: string | Uint8Array;
  timeoutMs?: number;
  /** The program is ended once it has printed this much, and the result is marked `truncated`. */
  maxBytes?: number;
  signal?: AbortSignal;
  /** Gives it a session of its own, so that it cannot take over or prompt on this process's terminal. */
  detached?: boolean;
}

export interface ExecResult {
  code: number;
  stdout: string;
  stderr: string;
  truncated: boolean;
  timedOut: boolean;
}

const KILL_GRACE_MS = 2000;
/** Most programs print little. A stream's own buffers, of a pipe's size for each read, leave megabytes of holes. */
const FIRST_READ_BYTES = 1024;
const PIPE_BYTES = 64 * 1024;

/** Runs a short-lived program to its end, bounded in time and output. A non-zero exit is a result, not an error. */
export async function exec([program, ...args]: string[], options: ExecOptions = {}): Promise<ExecResult> {
  const { cwd, env, input, timeoutMs = 60_000, maxBytes = 256 * 1024 * 1024, signal, detached } = options;
  signal?.throwIfAborted();
  let child: Deno.ChildProcess;
  try {
    const stdio = { stdin: input === undefined ? "null" : "piped", stdout: "piped", stderr: "piped" } as const;
    child = new Deno.Command(program, { args, cwd, env, clearEnv: !!env, detached, ...stdio }).spawn();
  } catch (cause) {
    throw new WispError("unavailable", `Cannot start ${program}: ${messageOf(cause)}`, { cause });
  }

  const outcome = { truncated: false, timedOut: false };
  const timers: ReturnType<typeof setTimeout>[] = [];
  const end = (): void => {
    sendSignal(child, "SIGTERM");
    timers.push(setTimeout(() => sendSignal(child, "SIGKILL"), KILL_GRACE_MS));
  };
  timers.push(setTimeout(() => {
    outcome.timedOut = true;
    end();
  }, timeoutMs));
  signal?.addEventListener("abort", end);

  // A program may exit without reading its input; its exit code tells the story.
  if (input !== undefined) new Blob([input as BlobPart]).stream().pipeTo(child.stdin).catch(() => {});
  const readers = [child.stdout, child.stderr].map((pipe) => pipe.getReader({ mode: "byob" }));
  const texts = Promise.all(readers.map((reader) =>
    readText(reader, maxBytes, () => {
      outcome.truncated = true;
      end();
    })
  ));
  const { code } = await child.status;
  timers.forEach(clearTimeout);
  // A child that it left behind may hold the pipes for ever. Count turns of the event loop rather than time, so
  // that a stall of this process cannot cut off output that is waiting to be read.
  let turnsLeft = 10;
  const giveUp = setInterval(() => --turnsLeft || readers.forEach((reader) => reader.cancel()), 25);
  const [stdout, stderr] = await texts;
  clearInterval(giveUp);
  timers.forEach(clearTimeout);
  signal?.removeEventListener("abort", end);
  signal?.throwIfAborted();
  return { code, stdout, stderr, ...outcome };
}

async function readText(
  reader: ReadableStreamBYOBReader,
  maxBytes: number,
  onOverflow: () => void,
): Promise<string> {
  const decoder = new TextDecoder("utf-8", { ignoreBOM: true });
  let text = "";
  let buffer = new ArrayBuffer(FIRST_READ_BYTES);
  for (let room = maxBytes;;) {
    const { done, value } = await reader.read(new Uint8Array(buffer));
    if (done) return text + decoder.decode();
    buffer = value.length === FIRST_READ_BYTES ? new ArrayBuffer(PIPE_BYTES) : value.buffer;
    text += decoder.decode(value.subarray(0, room), { stream: true });
    room -= value.length;
    if (room < 0) {
      onOverflow();
      await reader.cancel();
      return text;
    }
  }
}

function sendSignal(child: Deno.ChildProcess, signal: Deno.Signal): void {
  try {
    child.kill(signal);
  } catch {
    // It has already exited.
  }
}
