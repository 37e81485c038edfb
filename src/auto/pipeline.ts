import { type AutoState, currentVerdict } from "../protocol/auto.ts";
import type { HoldContext } from "../sessions/extensions.ts";
import { allowanceOf } from "../usage/budget.ts";
import type { Auto } from "./auto.ts";
import { type Checked, checkWork } from "./checks/check.ts";
import { finishContest } from "./contest.ts";
import { handOver, ONLY_NEW_DIFFS } from "./hand_over.ts";
import { cancelRunning, edit, isAutos, show } from "./steps.ts";
import { treeAt } from "./trees.ts";

/** More would take nothing further off its score. */
const KEPT_REPAIRS = 5;
const KEPT_WEAKENINGS = 200;

type Tested = Omit<NonNullable<AutoState["tests"]>, "verdict" | "oldFailures">;

/**
 * The steps after a run: test, repair, compare, hand over. It is a hold, so after a crash it starts again from the top.
 * A repair is a turn, after which it comes here again; the sessions that it starts have keys, so none is made twice.
 */
export async function afterRun(auto: Auto, context: HoldContext): Promise<void> {
  const { daemon } = auto;
  const { session, turn } = context;
  const { checking, tests } = session.auto!;
  const close = (): Promise<unknown> =>
    edit(daemon, context, (state) => {
      state.checking = undefined;
      cancelRunning(state);
    });
  if (checking && (checking.cancelled || (turn.from === "user" && turn.number > checking.turn))) {
    return void await close();
  }
  const about = { turn: turn.number, tree: await treeAt(session, turn.checkpoints.after), restores: session.restores };
  if (!checking && tests?.tree && tests.tree === about.tree && turn.ending?.kind === "done") {
    return void await edit(daemon, context, (state) => state.tests = { ...tests, ...about });
  }

  const repairs = checking?.repairs ?? 0;
  await edit(daemon, context, (state) => {
    state.checking ??= { turn: turn.number, repairs };
    if (repairs > 0 && state.steps.some(({ name, status }) => name === "repair" && status === "running")) {
      show(state, { name: "repair", status: "ok", text: `The failures went back to the agent (round ${repairs})` });
    }
  });
  try {
    await runSteps(auto, context, repairs, about);
  } finally {
    if (!context.signal.aborted) await close();
  }
}

async function runSteps(auto: Auto, context: HoldContext, repairs: number, about: Tested): Promise<void> {
  const { daemon } = auto;
  const { turn } = context;
  const checked: Checked = turn.ending?.kind === "failed"
    ? { verdict: "failed", trouble: `The run ended in an error: ${turn.ending.reason}` }
    : await checkWork(daemon, context);
  // To remove tests may be the task. As the answer to a failure, it is still a failure.
  const before = context.session.auto!.checking?.weakened;
  const dodges = repairs > 0 && checked.weakened?.some((each) => !before?.includes(each));
  const verdict = dodges ? "failed" : checked.verdict;
  const trouble = verdict === "failed" ? checked.trouble : undefined;
  const ran = turn.ending?.kind === "done";
  const session = await edit(daemon, context, (state) => {
    state.tests = verdict && ran ? { ...about, verdict, oldFailures: checked.oldFailures } : undefined;
    if (repairs === 0) state.checking!.weakened = checked.weakened?.slice(0, KEPT_WEAKENINGS);
  });

  const { refusal } = await allowanceOf(daemon, session);
  if (trouble && ran && !refusal && repairs < daemon.settings.current.autoRepairs) {
    return await repair(auto, context, trouble);
  }
  const rival = await finishContest(auto, context, ran ? currentVerdict(session) : "errored");
  if (!trouble || rival === "superseded") return;
  if (refusal) {
    const text = `Nothing more is tried. ${refusal.reason}`;
    await edit(daemon, context, (state) => show(state, { name: "hand-over", status: "skipped", text }));
  } else if (daemon.settings.current.autoHandOver && isAutos(session) && !session.auto.followedUp) {
    await handOver(auto, context, { trouble, rival });
  }
}

async function repair({ daemon }: Auto, { session, turn, signal }: HoldContext, trouble: string): Promise<void> {
  const prompt = [
    "wisp ran the project's tests on your changes, and they fail.",
    trouble,
    "Fix the cause. Do not delete, skip or weaken tests, and leave alone failures that your change did not cause.",
    "The user reads your next report in place of your last, so have it cover that work too. " + ONLY_NEW_DIFFS,
  ].join("\n\n");
  await daemon.sessions.reply(session.id, { prompt, delivery: "interrupt" }, {
    from: "wisp",
    amend({ session: { auto: state, ship } }): void {
      signal.throwIfAborted();
      // A resolved conflict or a pull request's fix is committed once it is repaired.
      if (ship?.awaited?.turn === turn.number) ship.awaited.turn++;
      state!.repaired = [...state!.repaired ?? [], turn.number + 1].slice(-KEPT_REPAIRS);
      const round = ++state!.checking!.repairs;
      show(state!, {
        name: "repair",
        status: "running",
        text: `Sending the failures back to the agent (round ${round})`,
      });
    },
  });
}
