import type { AutoState, Candidate } from "../protocol/auto.ts";
import { presentationToMarkdown } from "../protocol/markdown.ts";
import { startAndEnd } from "../protocol/limits.ts";
import { isUntrusted, type Session } from "../protocol/session.ts";
import { MAX_ATTEMPTS } from "../router/assumptions.ts";
import { route, type Task } from "../router/route.ts";
import type { HoldContext } from "../sessions/extensions.ts";
import type { Step } from "../sessions/lifecycle/step.ts";
import { allowanceOf } from "../usage/budget.ts";
import type { Auto } from "./auto.ts";
import { whyText } from "./explain.ts";
import { type AutoSession, edit, show, supersede } from "./steps.ts";

/** A diff block is checked against its own turn, so one on earlier work would be shown as a false claim. */
export const ONLY_NEW_DIFFS = "Diff blocks can show only what you change from now on; tell the rest in words.";

/** Gives a failed task to a stronger model, in a worktree of its own that starts from the work so far. */
export async function handOver(
  auto: Auto,
  context: HoldContext,
  { trouble, rival }: { trouble: string; rival?: Session },
): Promise<void> {
  const { daemon } = auto;
  const { turn, signal } = context;
  const session = context.session as AutoSession;
  const skip = async (reason: string): Promise<void> => {
    const text = `Not handed over: ${reason}`;
    await edit(daemon, context, (state) => show(state, { name: "hand-over", status: "skipped", text }));
  };
  if (session.workspace.kind !== "worktree") return await skip("it has no worktree of its own");
  if (session.ship) return await skip("you have begun to ship this session");

  const failed = await Promise.all([...rival ? [rival] : [], session].map((each) => auto.identify(each)));
  const tried = [...session.auto.tried, ...failed];
  const task: Task = { ...session.auto, tried };
  const decision = route(
    task,
    await auto.situation({
      env: daemon.environments.shellOf(session.id),
      mode: session.mode,
      untrusted: isUntrusted(session),
      ruled: !!session.toolRules,
    }),
  );
  if (decision.kind === "none") {
    return await skip(
      tried.length < MAX_ATTEMPTS ? "no stronger or other model is available" : `it has had ${MAX_ATTEMPTS} attempts`,
    );
  }

  const { sessionLeftUsd } = await allowanceOf(daemon, session);
  const report = turn.presentation && startAndEnd(presentationToMarkdown(turn.presentation), 8000);
  const news = [
    "Another agent tried the request below and did not get it done. What it changed is in the working tree: keep, " +
    "fix or revert that as you see fit. Do not delete, skip or weaken tests.",
    ...report ? [`<report>\n${report}\n</report>`] : [],
    trouble,
    `Have your report cover the work that you keep too. ${ONLY_NEW_DIFFS}`,
    "The request follows.",
  ];
  const successor = await launchBeside(auto, session, {
    key: `hand-over ${session.id} ${turn.number}`,
    state: { pick: decision.pick.candidate, why: whyText(task, decision), tried },
    amend({ session: next, work }): void {
      signal.throwIfAborted();
      next.maxBudgetUsd = sessionLeftUsd;
      show(next.auto!, {
        name: "hand-over",
        status: "ok",
        text: `Took over from ${session.auto.pick.key}`,
        session: session.id,
      });
      work.lastCheckpoint = turn.checkpoints.after;
      work.news.push(...news);
    },
  });
  await edit(daemon, context, (state, step) => {
    const text = `Handed over to ${successor.auto!.pick.key}`;
    show(state, { name: "hand-over", status: "ok", text, session: successor.id });
    supersede(step.session, successor.id);
  }).catch(async (error) => {
    await daemon.sessions.stop(successor.id);
    throw error;
  });
}

interface Sibling {
  key: string;
  state: Pick<AutoState, "why" | "tried"> & { pick: Candidate };
  amend(step: Step): void;
}

/** The same task again, from the same commit, with the same rights, parent and comparison. */
export async function launchBeside({ daemon }: Auto, first: AutoSession, sibling: Sibling): Promise<Session> {
  const { goal, kind, important, level, unattended } = first.auto;
  const { agent, model, effort } = sibling.state.pick;
  const { work: { uncapped }, session: { comparison } } = await daemon.ledger.read(first.id);
  return await daemon.sessions.rerun(first.id, { agent, model, effort, mode: first.mode, key: sibling.key }, {
    amend(step): void {
      step.session.auto = { goal, kind, important, level, unattended, steps: [], ...sibling.state };
      step.session.parent = first.parent;
      step.session.comparison = comparison && { id: comparison.id };
      step.work.uncapped = uncapped;
      sibling.amend(step);
    },
  });
}
