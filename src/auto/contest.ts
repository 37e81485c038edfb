import type { TestResult } from "../protocol/auto.ts";
import { messageOf } from "../protocol/errors.ts";
import { isBusy, isUntrusted, type Session } from "../protocol/session.ts";
import { modelKey } from "../router/candidates.ts";
import { route } from "../router/route.ts";
import type { HoldContext } from "../sessions/extensions.ts";
import type { Auto } from "./auto.ts";
import { whyText } from "./explain.ts";
import { launchBeside } from "./hand_over.ts";
import { compareDiffs, type Judgement } from "./judge.ts";
import { type AutoSession, edit, reinstate, show, supersede } from "./steps.ts";

// Best of two. Whichever finishes first steps aside for the other, and the second labels the Pick.

const MERITS = { errored: 0, failed: 1, flagged: 2, unclear: 3, "no-worse": 3.5, passed: 4 };

/** Starts the second candidate, unless that is done. */
export function startRival(auto: Auto, id: string): Promise<void> {
  const { sessions, locks, environments } = auto.daemon;
  return locks.run(`rival ${id}`, async () => {
    const first = await sessions.get(id) as AutoSession;
    if (!first.auto.contest || first.auto.contest.rival) return;
    const maxBudgetUsd = first.maxBudgetUsd && first.maxBudgetUsd / 2;
    try {
      const situation = await auto.situation({
        env: environments.shellOf(id),
        mode: first.mode,
        untrusted: isUntrusted(first),
        ruled: !!first.toolRules,
      });
      const taken = modelKey(await auto.identify(first));
      const others = situation.models.filter(({ key, tier }) => key !== taken && tier === first.auto.pick.tier);
      // With no equal to run against, two attempts by one model still differ.
      const decision = [others, situation.models].map((models) => route(first.auto, { ...situation, models }))
        .find((each) => each.kind === "run");
      if (!decision || first.state === "stopped") throw new Error("no second candidate can run now");
      const rival = await launchBeside(auto, first, {
        key: `rival ${id}`,
        state: { pick: decision.pick.candidate, why: whyText(first.auto, decision), tried: [] },
        amend: ({ session }) => enter(session, first, maxBudgetUsd),
      });
      await sessions.change(id, ({ session }) => enter(session, rival, maxBudgetUsd));
    } catch (error) {
      await sessions.change(id, ({ session }) => callOff(session, messageOf(error)));
    }
  });
}

/** `superseded` means that the other's result stands, or is still to come. A session means that both have failed. */
type Result = "superseded" | Session | undefined;

export async function finishContest(
  auto: Auto,
  context: HoldContext,
  tests: TestResult | "errored" = "unclear",
): Promise<Result> {
  const { id } = context.session;
  if (!context.session.auto!.contest) return undefined;
  await startRival(auto, id);
  const rivalId = (await auto.daemon.sessions.get(id)).auto!.contest?.rival;
  if (!rivalId) return undefined;
  const entry = { rivalId, merit: MERITS[tests] };
  const result = await decide(auto, context, entry);
  if (!Array.isArray(result)) return result;
  // Outside the pair's lock, which a message or a Stop must not have to wait for.
  await context.progress("Comparing the two attempts");
  return await decide(auto, context, { ...entry, judged: await compareDiffs(auto, context, result) }) as Result;
}

/** A tie that has not been `judged` gives the pair. */
function decide(
  auto: Auto,
  context: HoldContext,
  { rivalId, merit, judged }: { rivalId: string; merit: number; judged?: Judgement },
): Promise<Result | [Session, Session]> {
  const { daemon } = auto;
  const { id } = context.session;
  return daemon.locks.run(pairLock(id, rivalId), async (): Promise<Result | [Session, Session]> => {
    const [own, rival] = await Promise.all([daemon.sessions.get(id), rivalOf(auto, rivalId)]);
    const theirs = rival?.auto?.contest;
    const ours = own.auto!.contest;
    if (!ours) return undefined;
    if (ours.label || theirs?.label) {
      // A crash may have come between the two labels.
      if (rival && theirs && !theirs.label) await passOver(auto, rival, own);
      if (rival && !ours.label) await passOver(auto, own, rival);
      return ours.label === "pick" || own.auto!.followedUp ? undefined : "superseded";
    }
    if (!rival || !theirs || own.auto!.followedUp || (theirs.merit === undefined && !isStillGoing(rival))) {
      await edit(daemon, context, (_, step) => callOff(step.session, "the other attempt did not finish"));
      return undefined;
    }
    if (theirs.merit === undefined) {
      await edit(daemon, context, (state, step) => {
        state.contest!.merit = merit;
        supersede(step.session, rival.id);
      });
      return "superseded";
    }
    // It had stepped aside and is back: a message has reached it, and `leaveContest` is on its way.
    if (rival.supersededBy !== id && isBusy(rival)) {
      await edit(daemon, context, (_, step) => callOff(step.session, "you sent a message"));
      return undefined;
    }
    if (Math.max(merit, theirs.merit) <= MERITS.failed) {
      await daemon.sessions.change(rival.id, ({ session }) => callOff(session, "both attempts failed"));
      await edit(daemon, context, (_, step) => callOff(step.session, "both attempts failed"));
      return rival;
    }

    const onTests = { winner: merit > theirs.merit ? id : rival.id, reason: "on the test results" };
    const judgement = merit === theirs.merit ? judged : onTests;
    if (!judgement) return [rival, own];
    const { reason } = judgement;
    const [winner, loser] = judgement.winner === id ? [own, rival] : [rival, own];
    context.signal.throwIfAborted();
    // The winner first, or for a moment each would point to the other.
    await daemon.sessions.change(winner.id, ({ session }) => {
      reinstate(session);
      label(session, "pick", `Pick over ${loser.auto!.pick.key}, ${reason}`);
    });
    await passOver(auto, loser, winner, reason);
    return winner === own ? undefined : "superseded";
  });
}

async function passOver({ daemon }: Auto, loser: Session, winner: Session, reason?: string): Promise<void> {
  await daemon.sessions.change(loser.id, (step) => {
    supersede(step.session, winner.id);
    label(step.session, "runner-up", `${winner.auto!.pick.key} is the Pick${reason ? `, ${reason}` : ""}`);
    step.record("passed-over");
  });
}

/** This one is out of the running, so the other is a result in its own right. */
export async function leaveContest(auto: Auto, { id, auto: state }: Session, reason: string): Promise<void> {
  const { sessions, locks } = auto.daemon;
  const other = state?.contest?.rival;
  if (!other || state.contest!.label) return;
  await locks.run(pairLock(id, other), async () => {
    if ((await sessions.get(id)).auto!.contest?.label) return;
    await sessions.change(id, ({ session }) => callOff(session, reason));
    if (!await rivalOf(auto, other)) return;
    await sessions.change(other, ({ session }) => {
      if (session.supersededBy === id) reinstate(session);
      callOff(session, reason);
    });
  });
}

export function isStillGoing(session: Session): boolean {
  return isBusy(session) || session.state === "waiting" || session.resumeAt !== undefined;
}

function enter(session: Session, rival: Session, maxBudgetUsd: number | undefined): void {
  session.maxBudgetUsd = maxBudgetUsd;
  session.comparison ??= { id: rival.comparison?.id ?? rival.id };
  session.auto!.contest = { rival: rival.id };
  const text = `Running against ${rival.auto!.pick.key}`;
  show(session.auto!, { name: "best-of-two", status: "running", text, session: rival.id });
}

function label({ auto: state }: Session, label: "pick" | "runner-up", text: string): void {
  const { rival } = state!.contest!;
  state!.contest = { rival, label };
  show(state!, { name: "best-of-two", status: "ok", text, session: rival });
}

function callOff({ auto: state }: Session, reason: string): void {
  if (!state!.contest) return;
  show(state!, { name: "best-of-two", status: "skipped", text: `No Pick: ${reason}`, session: state!.contest.rival });
  state!.contest = undefined;
}

function rivalOf({ daemon }: Auto, id: string): Promise<Session | undefined> {
  return daemon.sessions.get(id).catch(() => undefined);
}

function pairLock(...ids: string[]): string {
  return `contest ${ids.sort().join(" ")}`;
}
