import { createHash } from "node:crypto";
import { cpSync, existsSync } from "node:fs";
import { tmpdir } from "node:os";
import { fileURLToPath } from "node:url";
import { programPath } from "./needs.ts";

export const CHECKOUT = fileURLToPath(new URL("../..", import.meta.url)).replace(/\/$/, "");

const HARNESSES = /^(claude|codex|opencode|pi|omp|gemini|copilot|grok|agent|cursor-agent|agy|hermes|dsh|wisp)$/;
/** These would reach the services and the power settings of the machine that runs the tests. */
const SYSTEM = /^(systemctl|systemd-inhibit|launchctl|caffeinate)$/;
const KEEP_MS = 30 * 60_000;

export interface Installed {
  /** The command line that starts the built wisp. */
  command: string[];
  /** For PATH: the system's programs and Deno, but no harness. */
  bin: string;
  /** For DENO_DIR, so that the code cache stays warm. */
  cache: string;
}

let installed: Installed | undefined;

/** A copy of `dist/` away from the checkout and its node_modules, which all tests of one build share. */
export function install(): Installed {
  if (installed) return installed;
  const parent = `${Deno.realPathSync(tmpdir())}/wisp-builds-${Deno.uid()}`;
  // The entry names its chunks by their hashes, so it stands for the whole build.
  const hash = createHash("sha256").update(Deno.readFileSync(`${CHECKOUT}/dist/wisp.js`)).update(Deno.execPath());
  const dir = `${parent}/${hash.digest("hex").slice(0, 16)}`;
  Deno.mkdirSync(parent, { recursive: true, mode: 0o700 });
  using lock = Deno.openSync(`${parent}/lock`, { create: true, write: true });
  lock.lockSync(true);
  if (!existsSync(dir)) {
    const draft = Deno.makeTempDirSync({ dir: parent });
    cpSync(`${CHECKOUT}/dist`, `${draft}/dist`, { recursive: true, filter: (path) => !path.endsWith("/dist/wisp") });
    linkPrograms(`${draft}/bin`);
    Deno.renameSync(draft, dir);
  }
  Deno.utimeSync(dir, new Date(), new Date());
  removeUnused(parent);
  const command = [Deno.execPath(), "run", "-A", "--unstable-kv", "--no-config", `${dir}/dist/wisp.js`];
  return installed = { command, bin: `${dir}/bin`, cache: `${dir}/cache` };
}

function linkPrograms(bin: string) {
  const programs = new Map<string, string>();
  for (const dir of ["/bin", "/usr/bin"]) {
    for (const { name } of Deno.readDirSync(dir)) if (!HARNESSES.test(name)) programs.set(name, `${dir}/${name}`);
  }
  const git = programPath("git");
  if (git) programs.set("git", git);
  programs.set("deno", Deno.execPath());
  for (const name of programs.keys()) if (SYSTEM.test(name)) programs.delete(name);
  Deno.mkdirSync(bin);
  for (const [name, path] of programs) Deno.symlinkSync(path, `${bin}/${name}`);
}

function removeUnused(parent: string) {
  for (const { name, isDirectory } of Deno.readDirSync(parent)) {
    const path = `${parent}/${name}`;
    if (isDirectory && Date.now() - Deno.statSync(path).mtime!.getTime() > KEEP_MS) {
      Deno.removeSync(path, { recursive: true });
    }
  }
}
