import { digestOf } from "../../protocol/digest.ts";
import { join } from "node:path";
import type { Env } from "../../process/exec.ts";
import { acceptedText, projectOf } from "../../ready/commands.ts";
import { runCommand } from "../../ready/jobs.ts";
import { inReadyWorktree } from "../../ready/temporary.ts";
import type { Daemon } from "../../server/context.ts";
import type { HoldContext } from "../../sessions/extensions.ts";
import { furnishingsOf } from "../../workspace/furnishings.ts";
import { Failures, READING, type TestRun } from "./failures.ts";
import { type Suite, suiteText } from "./suites.ts";

export interface Period {
  from: number;
  to: number;
}

export interface SuiteRun extends TestRun {
  output: string;
  /** When it ran, by the clock that stamps files. A wait for a slot is not part of it. */
  period: Period;
}

export const COMMAND_NOT_FOUND = 127;

/** Files are stamped by a clock that lags, and a command has begun by the time wisp hears that it has. */
const LAG_MS = 50;

/** What is installed and running on the machine changes, so a base commit's result is not kept for ever. */
const BASE_FRESH_MS = 7 * 24 * 3_600_000;
const KEPT_BASES = 20;

export async function runSuite(
  daemon: Daemon,
  { signal, progress }: HoldContext,
  { suite, root, env, activity }: { suite: Suite; root: string; env: Env; activity: string },
): Promise<SuiteRun> {
  const failures = new Failures(root);
  const say = (text: string): void => void progress(text).catch(() => {});
  let [from, waited] = [Date.now(), false];
  const { timedOut, output, ...result } = await runCommand(daemon, {
    command: suite.command,
    cwd: join(root, suite.dir),
    // CI keeps runners out of their watch modes, and Python's caches would be shipped if git does not ignore them.
    env: { CI: "1", NO_COLOR: "1", PYTHONDONTWRITEBYTECODE: "1", ...env },
    timeoutMs: daemon.settings.current.autoTestSeconds * 1000,
    signal,
    heavy: true,
    onWait(): void {
      waited = true;
      say("The tests are waiting for other installs and tests");
    },
    onStart(): void {
      if (waited) from = Date.now();
      say(`${activity}: ${suiteText(suite)}`);
    },
    onOutput: (text) => failures.add(text),
  });
  // Python has no exit code for it.
  const exitCode = /^\S+: No module named pytest$/.test(output.trim()) ? COMMAND_NOT_FOUND : result.exitCode;
  return { exitCode, timedOut, output, period: { from: from - LAG_MS, to: Date.now() }, ...failures.result() };
}

/** The suite's result on a commit that no agent has touched. Sessions that share the commit share one run. */
export function runOnBase(
  daemon: Daemon,
  context: HoldContext,
  { suite, commit, afresh }: { suite: Suite; commit: string; afresh: boolean },
): Promise<TestRun> {
  const { store, locks, settings } = daemon;
  const { session, signal, progress } = context;
  const project = projectOf(daemon, session)!;
  // Like is compared with like, and a setup that the user refused this session is not run beside it.
  const { kind, root } = session.workspace;
  const setup = kind !== "worktree" || furnishingsOf(root).setup === "done";
  const conditions = [commit, suite, setup && acceptedText(project, "setup"), settings.current.autoTestSeconds];
  const digest = digestOf(JSON.stringify([READING, ...conditions]));
  const prefix = ["auto", "base", project.id];
  return unlessAborted(
    signal,
    locks.run(`base ${digest}`, async () => {
      const kept = await store.get<TestRun & { at: number }>([...prefix, digest]);
      if (kept && !afresh && Date.now() - kept.at < BASE_FRESH_MS) return kept;
      signal.throwIfAborted();
      const { output: _output, period: _period, ...run } = await inReadyWorktree(
        daemon,
        { session, commit, setup, signal, progress },
        (ready) => {
          return runSuite(daemon, context, { ...ready, suite, activity: "Testing the base commit" });
        },
      );
      // Tests that did not even start may lack something that the next session's shell has.
      if (run.exitCode !== 0 && !run.timedOut && run.failures.length === 0) return run;
      const all = await Array.fromAsync(store.list<{ at: number }>({ prefix }));
      const old = all.sort((a, b) => b.value.at - a.value.at).slice(KEPT_BASES).map(({ key }) => ({ key }));
      await store.commit([...old, { key: [...prefix, digest], value: { ...run, at: Date.now() } }]);
      return run;
    }),
  );
}

/** The user's message must not wait behind another session's run. */
function unlessAborted<T>(signal: AbortSignal, work: Promise<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    signal.addEventListener("abort", () => reject(signal.reason), { once: true });
    work.then(resolve, reject);
  });
}
