import { stripVTControlCharacters } from "node:util";
import { exec } from "../../src/process/exec.ts";
import { testNeeding } from "./needs.ts";
import type { Script } from "./script.ts";
import type { TestWisp } from "./wisp.ts";

const version = await exec(["script", "--version"]).catch(() => undefined);

export const terminalTest = testNeeding({ "script from util-linux": version?.stdout.includes("util-linux") });

/** Runs the CLI in a real pseudo-terminal. */
export function inTerminal(wisp: TestWisp, args: (string | Script)[], { cwd = wisp.repo, env = {} } = {}) {
  const line = [...wisp.command, ...args].map((word) => `'${String(word).replaceAll("'", "'\\''")}'`).join(" ");
  const child = new Deno.Command("/usr/bin/script", {
    args: ["--quiet", "--return", "--command", `exec ${line}`, "/dev/null"],
    cwd,
    clearEnv: true,
    env: { ...wisp.env, TERM: "xterm", ...env },
    stdin: "piped",
    stdout: "piped",
  }).spawn();
  const keyboard = child.stdin.getWriter();
  let raw = "";
  let seen = 0;
  const read = (async () => {
    for await (const chunk of child.stdout.pipeThrough(new TextDecoderStream())) raw += chunk;
  })();
  const text = () => stripVTControlCharacters(raw).replaceAll("\r\n", "\n");
  return {
    /** Waits until `wanted` is printed, after whatever was last expected. */
    async expect(wanted: string) {
      await wisp.waitFor(() => `"${wanted}" in:\n${text()}`, () => text().includes(wanted, seen));
      seen = text().indexOf(wanted, seen) + wanted.length;
    },
    type: (keys: string) => keyboard.write(new TextEncoder().encode(keys)),
    async end() {
      let status: Deno.CommandStatus | undefined;
      child.status.then((result) => status = result);
      const { code } = await wisp.waitFor(() => `the command to end:\n${text()}`, () => status);
      await read;
      await keyboard.close().catch(() => {});
      return { code, raw, text: text() };
    },
  };
}
