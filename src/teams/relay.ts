import { WispError } from "../protocol/errors.ts";
import type { PendingRequest, Session } from "../protocol/session.ts";
import type { Daemon } from "../server/context.ts";
import type { SessionState } from "../sessions/lifecycle/state.ts";
import type { Step } from "../sessions/lifecycle/step.ts";
import { labelOf, statesOf } from "./roster.ts";

/**
 * Makes a lead's requests match its helpers', and passes the answers back, so that whoever follows the lead hears of
 * them. A lead at rest cannot wait for anything: then a helper that asks takes a place in the queue itself.
 */
export function relay(daemon: Daemon, id: string): Promise<void> {
  const { sessions, ledger } = daemon;
  return daemon.locks.run(`relay ${id}`, async () => {
    const [lead] = await statesOf(daemon, [id]);
    if (!lead?.session.team) return;
    await passAnswersBack(daemon, lead);
    const helpers = (await statesOf(daemon, lead.session.team.helpers)).map(({ session }) => session);
    const isAtRest = await ledger.apply(id, (step) => {
      mirror(step, helpers);
      return ["idle", "queued"].includes(step.work.phase.kind);
    });
    for (const { id, helper, requests } of helpers) {
      const asksAlone = (isAtRest && requests.length > 0) || undefined;
      if (asksAlone !== helper!.asksAlone) {
        await sessions.change(id, (step) => step.session.helper!.asksAlone = asksAlone);
      }
    }
  });
}

async function passAnswersBack({ sessions }: Daemon, { session, work }: SessionState): Promise<void> {
  for (const { request, ask, answer } of work.answered) {
    const { helper } = ask as PendingRequest;
    if (!helper) continue;
    await sessions.answer(helper, request, answer).catch((error) => {
      // It has been answered on the helper's own card, or withdrawn.
      if (!(error instanceof WispError && ["conflict", "not_found"].includes(error.code))) throw error;
    });
    await sessions.change(session.id, ({ work }) => {
      work.answered = work.answered.filter((each) => each.request !== request);
    });
  }
}

function mirror(step: Step, helpers: Session[]): void {
  const { session, work } = step;
  const canWait = work.phase.kind === "working" || work.phase.kind === "held";
  const wanted = canWait ? helpers.flatMap((helper) => helper.requests.map((each) => relayed(helper, each))) : [];
  const stale = session.requests.filter(({ id, helper }) => helper && !wanted.some((each) => each.id === id));
  step.dropRequests((id) => stale.some((each) => each.id === id));
  for (const request of wanted) {
    if (work.routes[request.id] || work.answered.some((each) => each.request === request.id)) continue;
    session.requests.push(request);
    work.routes[request.id] = { via: "hold" };
    if (work.phase.kind === "working") step.emit({ type: "request", request: request.id, ask: request });
    step.record("asked");
  }
}

function relayed(helper: Session, request: PendingRequest): PendingRequest {
  if (request.kind === "approval") {
    const detail = [`${labelOf(helper)} asks.`, request.action.detail].filter(Boolean).join("\n");
    return { ...request, helper: helper.id, action: { ...request.action, detail } };
  }
  // The question goes first, since the queue and a notification have room only for the start.
  const asker = `(from the helper “${helper.title}”)`;
  const questions = request.questions.map((question) => ({ ...question, text: `${question.text} ${asker}` }));
  return { ...request, helper: helper.id, questions };
}
