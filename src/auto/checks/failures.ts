import { stripVTControlCharacters } from "node:util";

/** Raise it when output is read differently, so that no stored result of a base commit is compared with a new one. */
export const READING = 2;

/** The line by which each runner names a test that failed. The first group is the name. */
const FAILURE_LINES = [
  /^\s*not ok \d+ (?:- )?(?!.*# (?:TODO|SKIP))(.+)$/, // TAP
  /^\s*✖ (?!failing tests:|\d+ problems?|.* # TODO$)(.+)$/, // node:test
  /^(?:test )?\s*(.+?) \.\.\. FAILED\b/, // Deno, Cargo
  /^Uncaught error from (.+) FAILED$/, // Deno
  /^(?:FAILED|ERROR) (\S+\.py(?:::.+?)?)(?: - .*)?$/, // pytest
  /^(?:FAIL|ERROR): (.+)$/, // unittest, Automake
  /^\s*--- FAIL: (\S+)/, // Go
  /^FAIL\t(\S+ \[(?:build|setup) failed\])/, // Go
  /^\s*● (?!Console$)(.+)$/, // Jest
  /^\s*FAIL +(\S.*)$/, // Vitest, Jest
  /^\(fail\) (.+)$/, // Bun
  /^rspec \S+ # (.+)$/, // RSpec
  /^ {2,}\d+\) (.+[^:])$/, // Mocha, ExUnit
];

/** The lines by which a runner says that it gave up early, or that not one test got as far as passing. */
const INCOMPLETE_LINES = [
  /^!+ (Interrupted: \d+ errors? during collection|stopping after \d+ failures?) !+$/, // pytest
  /^error: test failed, to rerun pass /, // Cargo
  /^[#ℹ] pass 0$/, // node:test
  /^FAILED \| 0 passed /, // Deno
  /^\s*Tests:? +(0 total|no tests)$/, // Jest, Vitest
];
/** Cargo with --no-fail-fast, which went on after all. */
const WENT_ON = /^error: \d+ targets? failed:$/;

/** Past 20 files Jest prints its failures again, between these two lines. */
const [RECAP, RECAP_END] = [/^Summary of all failing tests$/, /^Test Suites: /];
/** What Turborepo and `pnpm -r` put before each line of a package. */
const PACKAGE = /^[\w@./-]+[: ]test: /;
const DURATION = /\s+[([]\d[\d.]* ?(?:[mµn]?s|m\d+s)[)\]]$/;
const LINE_CHARS = 500;
const KEPT_NAMES = 5000;

/** Gathers the names of failed tests from a stream of any length. */
export class Failures {
  readonly #root: string;
  readonly #names: string[] = [];
  #partial = "";
  #incomplete = false;
  #inRecap = false;

  /** `root` is left out of names, so that those from two worktrees can be compared. */
  constructor(root: string) {
    this.#root = root;
  }

  add(text: string): void {
    const lines = (this.#partial + text).split(/[\r\n]/);
    this.#partial = lines.pop()!.slice(0, LINE_CHARS);
    for (const line of lines) this.#read(line);
  }

  /** Call it once the stream has ended. */
  result(): Pick<TestRun, "failures" | "incomplete"> {
    this.add("\n");
    return { failures: this.#names, incomplete: this.#incomplete };
  }

  #read(raw: string): void {
    const line = stripVTControlCharacters(raw.slice(0, LINE_CHARS)).replaceAll(`${this.#root}/`, "")
      .replace(PACKAGE, "").trimEnd();
    this.#incomplete = this.#incomplete ? !WENT_ON.test(line) : INCOMPLETE_LINES.some((each) => each.test(line));
    this.#inRecap = this.#inRecap ? !RECAP_END.test(line) : RECAP.test(line);
    if (this.#inRecap) return;
    for (const pattern of FAILURE_LINES) {
      const name = pattern.exec(line)?.[1];
      if (name === undefined) continue;
      if (this.#names.length < KEPT_NAMES) this.#names.push(name.replace(DURATION, "").toWellFormed());
      return;
    }
  }
}

/** One run of one test command. */
export interface TestRun {
  exitCode: number;
  timedOut: boolean;
  /** A name is here as often as it was printed, since tests in two files may share one. */
  failures: string[];
  /** Some tests never ran, so one that is not named may fail too. */
  incomplete: boolean;
}

export type Blame =
  /** `names` is empty when the output names no test. */
  | { kind: "new"; names: string[] }
  | { kind: "old" }
  /** Both fail, and their output does not say whether in the same way. */
  | { kind: "unclear" };

/** Whose fault a run that failed is, given the same command's run on the base commit. */
export function blame(run: TestRun, base: TestRun): Blame {
  const old = Map.groupBy(base.failures, (name) => name);
  const now = Map.groupBy(run.failures, (name) => name);
  if (base.exitCode === 0 || (run.timedOut && !base.timedOut)) return { kind: "new", names: [...now.keys()] };
  // The base got as far as running its tests, and this did not: the build broke.
  if (now.size === 0 && old.size > 0 && !run.timedOut) return { kind: "new", names: [] };
  if (base.timedOut || old.size === 0) return { kind: "unclear" };
  // With what stopped the base mended, this may have reached failures that were there all along.
  if (base.incomplete && !run.failures.some((name) => old.has(name))) return { kind: "unclear" };
  const names = [...now].filter(([name, times]) => times.length > (old.get(name)?.length ?? 0)).map(([name]) => name);
  if (names.length > 0) return { kind: "new", names };
  return { kind: run.incomplete ? "unclear" : "old" };
}
