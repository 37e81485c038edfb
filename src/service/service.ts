import { dirname } from "node:path";
import { removeAll, unlessMissing } from "../git/disk.ts";
import { exec } from "../process/exec.ts";
import { DAEMON_V8_FLAGS } from "../process/heap.ts";
import type { Home } from "../process/home.ts";
import { programFile, selfCommand } from "../process/self.ts";
import { sessionEnv } from "../process/session_env.ts";
import { digestOf } from "../protocol/digest.ts";
import { messageOf, WispError } from "../protocol/errors.ts";
import { type Installed, installedService, recordFile } from "./installed.ts";
import { launchd, type Manager, systemd } from "./units.ts";

/** What is the same at every login. The daemon asks the login shell for the rest. */
const LASTING =
  /^(HOME|PATH|SHELL|LANG|TZ|DENO_(DIR|NO_UPDATE_CHECK)|XDG_(CONFIG|DATA|CACHE|STATE)_HOME|WISP_(PORT|LOG|\w+_BIN))$/;

async function managerFor(home: Home, port?: number): Promise<Manager> {
  await Deno.mkdir(home.dir, { recursive: true, mode: 0o700 });
  const dir = await Deno.realPath(home.dir);
  const kept = Object.entries(sessionEnv(Deno.env.toObject())).filter(([name]) => LASTING.test(name));
  const env = { ...Object.fromEntries(kept), ...port !== undefined && { WISP_PORT: String(port) }, WISP_HOME: dir };
  const isUsual = dir === await unlessMissing(Deno.realPath(`${Deno.env.get("HOME")}/.wisp`));
  const name = isUsual ? "wisp" : `wisp-${digestOf(dir).slice(0, 8)}`;
  const [program, ...args] = selfCommand(["daemon", "run", "--service"], { v8Flags: DAEMON_V8_FLAGS });
  const job = { name, command: [await lastingPath(program), ...args], env };
  return Deno.build.os === "darwin" ? launchd(job, Deno.uid()!) : systemd(job);
}

/** The link on PATH that leads to the program, if there is one: a package manager moves the file with each version. */
async function lastingPath(program: string): Promise<string> {
  const name = program.split("/").at(-1);
  for (const dir of Deno.env.get("PATH")?.split(":").filter((dir) => dir.startsWith("/")) ?? []) {
    if (await Deno.realPath(`${dir}/${name}`).catch(() => undefined) === program) return `${dir}/${name}`;
  }
  return program;
}

async function succeeds(command: string[]): Promise<boolean> {
  return await exec(command).then(({ code }) => code === 0, () => false);
}

/** Has the daemon start at each login, and again after a crash. One that is running is left as it is. */
export async function register(home: Home, { port }: { port?: number } = {}): Promise<Installed> {
  const { path, text, enable, isLoaded, start } = await managerFor(home, port);
  const before = await unlessMissing(Deno.readTextFile(path));
  await Deno.mkdir(dirname(path), { recursive: true });
  await Deno.writeTextFile(path, text, { mode: 0o644 });
  try {
    for (const command of isLoaded && await succeeds(isLoaded) ? [] : enable) {
      const { code, stderr } = await exec(command);
      if (code !== 0) throw new Error(`${command.join(" ")} failed: ${stderr.trim() || `exit code ${code}`}`);
    }
  } catch (cause) {
    await (before === undefined ? removeAll(path) : Deno.writeTextFile(path, before));
    throw new WispError("unavailable", `Cannot install the service. ${messageOf(cause)}`, {
      hint: "Without a user service manager, have your own supervisor run: wisp daemon start --foreground",
      cause,
    });
  }
  const installed = { path, start, program: await lastingPath(programFile) };
  await Deno.writeTextFile(recordFile(home), JSON.stringify(installed));
  return installed;
}

/** Removes the service's file, and returns what it was. A daemon that is running is left as it is. */
export async function unregister(home: Home): Promise<Installed | undefined> {
  const installed = installedService(home);
  if (!installed) return undefined;
  // The file goes even if its manager is out of reach, which is what keeps it from starting again.
  for (const command of (await managerFor(home)).disable) await succeeds(command);
  await removeAll(installed.path);
  await removeAll(recordFile(home));
  return installed;
}

/** Has the manager forget what it has loaded. Stop the daemon first. */
export async function unload(home: Home): Promise<void> {
  await succeeds((await managerFor(home)).unload);
}

/** Whether the service manager took the order to start the daemon. */
export function startService({ start }: Installed): Promise<boolean> {
  return succeeds(start);
}
