import { failedChecks, newReviews } from "../github/feedback.ts";
import { Pulls } from "../github/pulls.ts";
import { testWarning } from "../protocol/auto.ts";
import { messageOf, WispError } from "../protocol/errors.ts";
import type { Session } from "../protocol/session.ts";
import { openPullRequest, type PullRequest, type Shipping, type Trouble } from "../protocol/ship.ts";
import type { Daemon } from "../server/context.ts";
import type { HoldContext } from "../sessions/extensions.ts";
import { commitWork, hasUncommitted } from "./commit.ts";
import { type Job, runJob } from "./job.ts";
import { askAgent, feedbackPrompt } from "./prompts.ts";
import { lookAgain } from "./pull_request.ts";
import { ship } from "./ship.ts";
import { shippingOf } from "./state.ts";
import { sync, takeStock } from "./sync.ts";

type Sent = NonNullable<Shipping["sent"]>;

const KEPT_REVIEWS = 100;
const fixing = new Set<string>();

function sentOf(ship: Shipping): Sent {
  return ship.sent ??= { count: 0, reviews: [] };
}

/** What each kind of trouble is known by, so that the same one does not go back twice. */
function marksOf({ head, baseCommit, reviews }: PullRequest): Record<Trouble, string> {
  return { checks: head, conflicts: `${head} ${baseCommit}`, reviews: String(reviews) };
}

/** The user asked: sends back whatever is wrong now, and starts the count of retries again. */
export async function fixNow(job: Job): Promise<void> {
  await lookAgain(job);
  if (!openPullRequest(job.session)) {
    throw new WispError("conflict", `Session ${job.session.id} has no open pull request`);
  }
  if (!await sendBack(job, ["conflicts", "checks", "reviews"], 0)) {
    job.outcome.push(
      "Nothing to send: no conflict, no failed check, and no new comment from anyone with write access.",
    );
  }
}

/** Sends back, in the background, what is new and switched on. */
export function autoFix(daemon: Daemon, session: Session): void {
  const { id } = session;
  if (fixing.has(id) || troublesOf(daemon, session).length === 0) return;
  fixing.add(id);
  runJob(daemon, { id, verb: "sync", request: {} }, async (job) => {
    const troubles = troublesOf(daemon, job.session);
    const count = job.ship.sent?.count ?? 0;
    if (troubles.length === 0) return;
    try {
      if (count >= daemon.settings.current.autoFixRetries) {
        throw new Error(`Auto-fix has stopped after ${count} ${count === 1 ? "try" : "tries"}.`);
      }
      const head = await job.head();
      if (head !== job.ship.pushed?.commit || await hasUncommitted(job, head)) {
        throw new Error("Auto-fix is waiting, because the worktree has changes that you have not shipped.");
      }
      await sendBack(job, troubles, count + 1);
    } catch (error) {
      await report(daemon, id, error);
    }
  }).catch((error) => daemon.log.warn(`Auto-fix did not start: ${messageOf(error)}`)).finally(() => fixing.delete(id));
}

function troublesOf({ settings }: Daemon, session: Session): Trouble[] {
  const pr = openPullRequest(session);
  const { pushed, sent, problem, step } = session.ship ?? {};
  const isFree = session.state === "done" && !session.archived && session.mode !== "plan" && !problem && !step;
  // A later turn is work that the user has not shipped, and the fix would be pushed with it.
  if (!pr || !isFree || pushed?.turn !== session.turns) return [];
  const { autoFixChecks, autoFixReviews, autoFixConflicts } = settings.current;
  const isCurrent = pr.head === pushed.commit;
  const wanted: Record<Trouble, boolean> = {
    conflicts: autoFixConflicts && pr.obstacle === "conflicts",
    checks: autoFixChecks && isCurrent && pr.checks.failed.length > 0 && pr.checks.pending === 0,
    reviews: autoFixReviews && pr.reviews > 0,
  };
  const marks = marksOf(pr);
  return (Object.keys(wanted) as Trouble[]).filter((kind) => wanted[kind] && sent?.marks?.[kind] !== marks[kind]);
}

/** Whether there was anything to do. Conflicts go alone, since GitHub runs no checks until they are resolved. */
async function sendBack(job: Job, troubles: Trouble[], count: number): Promise<boolean> {
  const pr = job.ship.pr!;
  const mark = (ship: Shipping, kinds: Trouble[]): Sent => {
    const sent = sentOf(ship);
    for (const kind of kinds) (sent.marks ??= {})[kind] = marksOf(pr)[kind];
    return sent;
  };
  if (troubles.includes("conflicts") && pr.obstacle === "conflicts") {
    const amend = (ship: Shipping): void => void (mark(ship, ["conflicts"]).count = count);
    if (await sync(job, { push: true, amend })) {
      await job.change(amend);
      await ship(job);
    }
    return true;
  }

  const pulls = new Pulls(pr.repository, job.user.env);
  const known = job.ship.sent?.reviews ?? [];
  const checks = troubles.includes("checks") && pr.checks.failed.length ? await failedChecks(pulls, pr.number) : [];
  const reviews = troubles.includes("reviews") && pr.reviews ? await newReviews(pulls, pr.number, known) : [];
  const kinds = troubles.filter((kind) => kind === "reviews" || (kind === "checks" && pr.checks.failed.length > 0));
  if (checks.length + reviews.length === 0) {
    await job.change((ship) => mark(ship, kinds));
    return false;
  }
  const sentReviews = [...known, ...reviews.map(({ id }) => id)].slice(-KEPT_REVIEWS);
  await askAgent(job, feedbackPrompt(pr.number, checks, reviews), {
    push: true,
    amend: (ship) => Object.assign(mark(ship, kinds), { count, reviews: sentReviews }),
  });
  const what = [checks.length && "failed checks", reviews.length && "review comments"].filter(Boolean).join(" and ");
  job.outcome.push(`Sent the ${what} of pull request #${pr.number} to the agent.`);
  return true;
}

/** Puts on the card why something that nobody was watching failed. */
export async function report({ sessions }: Daemon, id: string, error: unknown): Promise<void> {
  await sessions.change(id, (step) => {
    shippingOf(step).problem = messageOf(error);
    Object.assign(step.session, { unread: true, markedDone: false });
  });
}

/** Commits, and perhaps pushes, the turn that wisp asked for. */
export async function finishTurn(daemon: Daemon, { session, ask, progress, signal }: HoldContext): Promise<void> {
  const { id, branch } = session;
  const pr = session.ship?.awaited?.push ? openPullRequest(session) : undefined;
  let push = !!pr;
  // Hooks and CI run the code that the agent has just changed.
  if (pr && session.mode !== "auto") {
    const subject = `Commit and push ${branch} to pull request #${pr.number}`;
    const detail = [testWarning(session), "Your git hooks and the repository's checks will run on the agent's changes."]
      .filter(Boolean).join(" ");
    push =
      (await ask({ kind: "approval", action: { kind: "other", tool: "wisp ship", subject, detail } })).kind === "allow";
  }
  if (!push && !session.ship?.awaited?.conflicts) return;
  await progress(push ? "Pushing the fix" : "Committing the merge");
  await runJob(daemon, { id, verb: push ? "ship" : "sync", request: {}, held: true }, async (job) => {
    if (push) await ship(job);
    else await commitWork(job, { known: [job.worktree.base.commit], hooks: false });
    if (session.ship?.awaited?.conflicts) await takeStock(job);
    await job.change((ship) => ship.awaited = undefined);
  }).catch((error) => signal.aborted ? undefined : report(daemon, id, error));
}
