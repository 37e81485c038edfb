import { join } from "node:path";
import { statNow } from "../../git/disk.ts";
import type { AutoStep, TestVerdict } from "../../protocol/auto.ts";
import type { FileDiff } from "../../protocol/diff.ts";
import { messageOf } from "../../protocol/errors.ts";
import { firstLine, startAndEnd } from "../../protocol/limits.ts";
import { itemOf, projectOf } from "../../ready/commands.ts";
import type { Daemon } from "../../server/context.ts";
import { startingPoint } from "../../sessions/changes.ts";
import type { HoldContext } from "../../sessions/extensions.ts";
import { workspaceDiff } from "../../workspace/diff.ts";
import { userCheckoutOf } from "../../workspace/user_checkout.ts";
import { edit, show } from "../steps.ts";
import { type Blame, blame } from "./blame.ts";
import { refusalOf } from "./consent.ts";
import type { TestRun } from "./failures.ts";
import { clearLeftovers, type Leftovers } from "./leftovers.ts";
import { COMMAND_NOT_FOUND, type Period, runOnBase, runSuite, type SuiteRun } from "./run.ts";
import { type Suite, suitesFor, suiteText } from "./suites.ts";
import { tampering } from "./tampering.ts";

export interface Checked {
  /** Absent when no tests ran and nothing was flagged. */
  verdict?: TestVerdict;
  /** Some tests fail as they did on the base commit. */
  oldFailures?: true;
  /** How the change makes the tests check less. */
  weakened?: string[];
  /** What is wrong, worded for an agent. */
  trouble?: string;
}

interface Finding extends Checked {
  verdict: TestVerdict;
  text: string;
}

const WORST_FIRST: TestVerdict[] = ["failed", "flagged", "unclear", "passed"];
const STATUS = { failed: "failed", flagged: "flagged", unclear: "skipped", passed: "ok" } as const;
const READ_FILES = 10_000;
const MISSING_PROGRAM: Finding = {
  verdict: "unclear",
  text: "could not start: a program is missing. If setup installs it, see wisp project",
};

/** Tests all that the session changed, and shows each step on its card. */
export async function checkWork(daemon: Daemon, context: HoldContext): Promise<Checked> {
  const { session, turn } = context;
  const project = projectOf(daemon, session);
  if (!project || !daemon.settings.current.autoTests) return {};
  const base = await startingPoint(daemon.records, session);
  const diff = base && await workspaceDiff(session, { from: base, to: turn.checkpoints.after, limit: READ_FILES });
  const didNothing = diff ? diff.files.length === 0 : session.auto!.kind === "question";
  if (didNothing) return {};
  const files = diff ? diff.files : [];
  const whole = itemOf(project, "test");
  const isOff = whole?.status === "declined" || project.settings.test?.trim() === "";
  const paths = files.flatMap(({ path, oldPath = path }) => [path, oldPath]);
  // The change may have removed a whole package.
  const suites = (isOff ? [] : suitesFor(userCheckoutOf(project.path), paths, whole))
    .filter(({ dir }) => statNow(join(session.workspace.root, dir)));
  const note = (step: AutoStep): Promise<unknown> => edit(daemon, context, (state) => show(state, step));

  const findings: Finding[] = [];
  const runs: Period[] = [];
  const lack = whole?.status === "declined"
    ? `you declined ${whole.text}`
    : "the project has no test command. Give it one with wisp project set test";
  const refusal = suites.length === 0 ? lack : await refusalOf(daemon, context, suites);
  if (refusal) await note({ name: "tests", status: "skipped", text: `No tests ran: ${refusal}` });
  for (const suite of refusal ? [] : suites) {
    await note({ name: "tests", status: "running", text: `Running ${suiteText(suite)}` });
    findings.push(await checkSuite(daemon, context, { suite, base, files, runs, note }));
    const { verdict, text } = findings.at(-1)!;
    await note({ name: "tests", status: STATUS[verdict], text: `${suiteText(suite)} ${text}` });
  }
  if (runs.length > 0) {
    for (const step of leftoverSteps(await clearLeftovers(daemon, context, runs))) await note(step);
  }
  const weakened = tampering(files);
  if (weakened.length > 0) {
    const text = `Not counted as a pass: the change ${some(weakened)}`;
    findings.push({ verdict: "flagged", text, trouble: `The change ${weakened.slice(0, 50).join(", ")}.` });
    await note({ name: "tests", status: "flagged", text });
  }
  const verdict = WORST_FIRST.find((each) => findings.some((finding) => finding.verdict === each));
  const oldFailures = findings.some((finding) => finding.oldFailures) || undefined;
  return { verdict, oldFailures, weakened, trouble: findings.flatMap(({ trouble }) => trouble ?? []).join("\n\n") };
}

function leftoverSteps({ kept, removed }: Leftovers): AutoStep[] {
  const steps: AutoStep[] = [];
  if (removed) {
    const text = `Removed what the tests made: ${some(removed.paths)}. ` +
      `To get a file back: git restore --source ${removed.commit.slice(0, 10)} FILE`;
    steps.push({ name: "tests", status: "ok", text });
  }
  if (kept.length > 0) {
    const text = `Changed since the agent finished, perhaps by the tests, and would be shipped: ${some(kept)}`;
    steps.push({ name: "tests", status: "flagged", text });
  }
  return steps;
}

interface SuiteCheck {
  suite: Suite;
  base?: string;
  files: FileDiff[];
  /** Gets the time of each run in the session's own folder. */
  runs: Period[];
  note(step: AutoStep): Promise<unknown>;
}

async function checkSuite(
  daemon: Daemon,
  context: HoldContext,
  { suite, base, files, runs, note }: SuiteCheck,
): Promise<Finding> {
  const place = { suite, root: context.session.workspace.root, env: await context.env() };
  const run = await runSuite(daemon, context, { ...place, activity: "Testing" });
  runs.push(run.period);
  if (run.exitCode === 0) return { verdict: "passed", text: "passed" };
  if (!daemon.settings.current.autoBaseline) {
    if (run.exitCode !== COMMAND_NOT_FOUND) return failed(suite, run, [...new Set(run.failures)]);
    return MISSING_PROGRAM;
  }
  if (!base) return { verdict: "unclear", text: "failed, and there is no base commit to compare with" };

  const commit = `the base commit ${base.slice(0, 7)}`;
  await note({ name: "base", status: "running", text: `Testing ${commit}` });
  // A program may be missing from this session's PATH alone, as after a restart, and then a stored pass proves nothing.
  const afresh = run.exitCode === COMMAND_NOT_FOUND;
  const before = await runOnBase(daemon, context, { suite, commit: base, afresh }).catch(async (error) => {
    await note({ name: "base", status: "skipped", text: `Cannot test ${commit}: ${firstLine(messageOf(error), 200)}` });
  });
  if (!before) return { verdict: "unclear", text: "failed, and whether it did before is unknown" };
  const first = blame(run, before, files);
  await note({ name: "base", status: "ok", text: `On ${commit} it ${baseText(before, first)}` });

  const failing = some([...new Set(run.failures)]);
  if (first.kind === "old") {
    return { verdict: "passed", oldFailures: true, text: `has no new failures. Failing as before: ${failing}` };
  }
  if (first.kind === "unclear") {
    if (run.exitCode === COMMAND_NOT_FOUND) return MISSING_PROGRAM;
    const how = run.timedOut ? "ran out of time" : failing ? `fails: ${failing}` : `exits with ${run.exitCode}`;
    return { verdict: "unclear", text: `${how}. Whether this work is the cause is unknown` };
  }
  if (run.timedOut) return failed(suite, run, first.names);

  // Only what fails twice is the agent's doing.
  const again = await runSuite(daemon, context, { ...place, activity: "Testing again" });
  runs.push(again.period);
  const second: Blame | undefined = again.exitCode === 0 ? undefined : blame(again, before, files);
  const names = second?.kind === "new" ? first.names.filter((name) => second.names.includes(name)) : [];
  const isSteady = second?.kind === "new" && (names.length > 0 || first.names.length * second.names.length === 0);
  if (isSteady) return failed(suite, again, names);
  const text = `is flaky: ${some(first.names) || "it"} failed once, and not a second time`;
  if (second?.kind === "unclear") return { verdict: "unclear", text };
  return { verdict: "passed", oldFailures: second?.kind === "old" || undefined, text };
}

function baseText({ exitCode, timedOut, failures, incomplete }: TestRun, { kind }: Blame): string {
  if (exitCode === 0) return "passes";
  if (timedOut) return "runs out of time";
  if (exitCode === COMMAND_NOT_FOUND) return "cannot start: a program is missing";
  if (incomplete) return "fails before all tests have run";
  if (failures.length === 0) return "fails, and does not say which tests";
  return kind === "new" ? "has other failures" : "fails already";
}

function failed(suite: Suite, { timedOut, exitCode, output }: SuiteRun, names: string[]): Finding {
  const how = timedOut ? "ran out of time" : names.length > 0 ? `fails: ${some(names)}` : `exits with ${exitCode}`;
  const trouble = [
    `${suiteText(suite)} ${timedOut ? "ran out of time" : `exits with ${exitCode}`}.`,
    ...names.length > 0 ? [`New failures:\n${names.slice(0, 50).map((name) => `- ${name}`).join("\n")}`] : [],
    `<test-output>\n${startAndEnd(output.trim(), 8000)}\n</test-output>`,
  ];
  return { verdict: "failed", text: how, trouble: trouble.join("\n\n") };
}

function some(items: string[]): string {
  const shown = items.slice(0, 3).map((item) => firstLine(item, 100)).join(", ");
  return items.length > 3 ? `${shown} and ${items.length - 3} more` : shown;
}
