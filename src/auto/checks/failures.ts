import { stripVTControlCharacters } from "node:util";

/** Raise it when output is read differently, so that no stored result of a base commit is compared with a new one. */
export const READING = 3;

interface Runner {
  /** The line that names a test that failed. */
  failure: RegExp;
  /** Where that name leaves out the file or package: the line that gives it, before its failures or after them. */
  heading?: RegExp;
  footing?: RegExp;
}

/** A pattern's group is the name or the place. A heading that matches without one ends the last. */
const RUNNERS: Runner[] = [
  // TAP
  { failure: /^\s*not ok \d+ (?:- )?(?!.*# (?:TODO|SKIP))(.+)$/, footing: /^\s+location: '(.+):\d+:\d+'$/ },
  // node:test
  { failure: /^\s*✖ (?!failing tests:|\d+ problems?|.* # TODO$)(.+)$/, heading: /^test at (.+):\d+:\d+$|^ℹ tests / },
  // Deno, Cargo
  {
    failure: /^(?:test )?\s*(.+?) \.\.\. FAILED\b/,
    heading: /^running \d+ tests? from (.+)$|^\s+Running (?:unittests )?(\S+) \(|^test result: |^(?:ok|FAILED) \| /,
  },
  { failure: /^Uncaught error from (.+) FAILED$/ }, // Deno
  { failure: /^(?:FAILED|ERROR) (\S+\.py(?:::.+?)?)(?: - .*)?$/ }, // pytest
  { failure: /^(?:FAIL|ERROR): (.+)$/ }, // unittest, Automake
  { failure: /^\s*--- FAIL: (\S+)/, footing: /^FAIL\t(\S+)\t/ }, // Go
  { failure: /^FAIL\t(\S+ \[(?:build|setup) failed\])/ }, // Go
  { failure: /^\s*● (?!Console$)(.+)$/, heading: /^\s*(?:FAIL|PASS) +(\S.*)$|^Test Suites: / }, // Jest
  { failure: /^\s*FAIL +(\S.*)$/ }, // Vitest, Jest
  { failure: /^\(fail\) (.+)$/, heading: /^(?:::group::)?(\S+[._](?:test|spec)\.[cm]?[jt]sx?):$|^ *\d+ pass$/ }, // Bun
  { failure: /^rspec \S+ # (.+)$/, heading: /^rspec '?([^\s:[]+)/ }, // RSpec
  { failure: /^ {2,}\d+\) (.+[^:])$/ }, // Mocha, ExUnit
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
const PACKAGE = /^([\w@./-]+)[: ]test: /;
const DURATION = /\s+[([]\d[\d.]* ?(?:[mµn]?s|m\d+s)[)\]]$/;
const LINE_CHARS = 500;
const KEPT_NAMES = 5000;

/** Gathers the names of failed tests from a stream of any length. */
export class Failures {
  readonly #root: string;
  readonly #names: string[] = [];
  readonly #places: string[] = [];
  /** By runner and package, since those of a monorepo print at once. */
  readonly #streams = new Map<string, { heading?: string; unplaced: number[] }>();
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
  result(): Pick<TestRun, "failures" | "places" | "incomplete"> {
    this.add("\n");
    return { failures: this.#names, places: this.#places, incomplete: this.#incomplete };
  }

  #read(raw: string): void {
    const whole = stripVTControlCharacters(raw.slice(0, LINE_CHARS)).replaceAll(`${this.#root}/`, "").toWellFormed();
    const [prefix = "", pack = ""] = PACKAGE.exec(whole) ?? [];
    const line = whole.slice(prefix.length).trimEnd().replace(DURATION, "");
    this.#incomplete = this.#incomplete ? !WENT_ON.test(line) : INCOMPLETE_LINES.some((each) => each.test(line));
    this.#inRecap = this.#inRecap ? !RECAP_END.test(line) : RECAP.test(line);
    if (this.#inRecap || this.#names.length >= KEPT_NAMES) return;
    const placeOf = (file = ""): string => `${pack} ${file.replace(/^\.\//, "")}`.trim();
    for (const [at, { failure, heading, footing }] of RUNNERS.entries()) {
      const [head, foot, name] = [heading?.exec(line), footing?.exec(line), failure.exec(line)?.[1]];
      if (!head && !foot && name === undefined) continue;
      const key = `${pack} ${at}`;
      const state = this.#streams.get(key) ?? { unplaced: [] };
      this.#streams.set(key, state);
      if (head) state.heading = head.slice(1).join("");
      for (const index of foot ? state.unplaced.splice(0) : []) this.#places[index] = placeOf(foot![1]);
      if (name === undefined) continue;
      state.unplaced.push(this.#names.push(name) - 1);
      this.#places.push(placeOf(state.heading));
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
  /** The file or package of each, or empty where the runner does not say or the name has it. */
  places: string[];
  /** Some tests never ran, so one that is not named may fail too. */
  incomplete: boolean;
}
