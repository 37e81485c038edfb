import { exec } from "../../src/process/exec.ts";
import { programPath, testNeeding } from "./needs.ts";
import type { Script } from "./script.ts";
import type { TestWisp } from "./wisp.ts";

const TMUX = programPath("tmux");

export const tmuxTest = testNeeding({ tmux: TMUX });

/** Runs the CLI in a tmux server of its own, which ends with `wisp`. The screen then says `exit CODE`. */
export async function inTmux(wisp: TestWisp, args: (string | Script)[], { columns = 100, rows = 30 } = {}) {
  const socket = `${wisp.dir}/tmux-${crypto.randomUUID().slice(0, 8)}`;
  async function tmux(words: string[], input?: string) {
    const options = { env: { ...wisp.env, SHELL: "/bin/sh" }, cwd: wisp.repo, input };
    const { code, stdout, stderr } = await exec([TMUX!, "-u", "-f", "/dev/null", "-S", socket, ...words], options);
    if (code !== 0) throw new Error(`tmux ${words[0]}: ${stderr}`);
    return stdout;
  }
  const shell = [
    "/bin/sh",
    "-c",
    'trap : INT; "$@"; code=$?; case $(/bin/stty -a) in *-icanon*) echo "left raw";; esac; echo "exit $code"; read _',
    "sh",
    ...wisp.command,
    ...args.map(String),
  ];
  await tmux(["new-session", "-d", "-x", `${columns}`, "-y", `${rows}`, ...shell]);
  const screen = (...options: string[]) => tmux(["capture-pane", "-p", "-J", ...options]);
  return {
    tmux,
    screen,
    /** Sends a signal to the CLI, which is the one child of the pane's shell. */
    async kill(signal: Deno.Signal) {
      const pane = Number(await tmux(["display-message", "-p", "#{pane_pid}"]));
      const { stdout } = await exec(["ps", "-A", "-o", "ppid=,pid="]);
      const rows = stdout.trim().split("\n").map((row) => row.trim().split(/\s+/).map(Number));
      Deno.kill(rows.find(([parent]) => parent === pane)![1], signal);
    },
    /** With the scrollback. */
    history: () => screen("-S", "-"),
    /** The screen, once it shows `wanted`. */
    async expect(wanted: string | RegExp) {
      let shown = "";
      return await wisp.waitFor(() => `${wanted} on:\n${shown}`, async () => {
        shown = await screen();
        return (typeof wanted === "string" ? shown.includes(wanted) : wanted.test(shown)) && shown;
      });
    },
    /** Keys by tmux's names, such as `Enter` or `C-c`. */
    press: (...keys: string[]) => tmux(["send-keys", ...keys]),
    type: (text: string) => tmux(["send-keys", "-l", text]),
    /** Pastes it, as text of several lines must be, and presses Enter. */
    send: (text: string | Script) =>
      tmux(["load-buffer", "-", ";", "paste-buffer", "-p", ";", "send-keys", "Enter"], String(text)),
  };
}
