import { WispError } from "../../protocol/errors.ts";
import { startAndEnd } from "../../protocol/limits.ts";
import type { Answer, Ask, Mode, PendingRequest } from "../../protocol/session.ts";
import { audit } from "./audit.ts";
import { callsGone, canSteer, send, steer } from "./commands.ts";
import { allows, ruleFor } from "./rules.ts";
import type { Route } from "./state.ts";
import type { Step } from "./step.ts";
import { begin, storeMessage } from "./turns.ts";

/** Stores a question or an approval, and returns its id. An approval that a rule covers is answered on the spot. */
export function ask(step: Step, asked: Ask, route: Route): string {
  const { session, work } = step;
  // A call that was cut off by a restart asks again, and takes over its earlier request.
  const earlier = route.via === "tool" || route.via === "hold" ? findAsked(step, asked, route.via) : undefined;
  if (earlier) return earlier;

  const id = step.newId();
  const shown = asked.kind === "approval" ? forShowing(step, asked, route) : asked;
  const request = { ...shown, id, askedAt: step.world.now };
  session.requests.push(request);
  work.routes[id] = route;
  step.emit({ type: "request", request: id, ask: shown });
  if (isCovered(step, request)) resolve(step, request, { kind: "allow" }, "rule");
  else step.record("asked");
  return id;
}

function findAsked({ session, work }: Step, asked: Ask, via: "tool" | "hold"): string | undefined {
  const same = (other: Ask): boolean => JSON.stringify(gist(other)) === JSON.stringify(gist(asked));
  const answered = work.answered.find((each) => each.via === via && same(each.ask));
  const pending = session.requests.find((each) => work.routes[each.id].via === via && same(each));
  return answered?.request ?? pending?.id;
}

function gist(asked: Ask): unknown {
  return asked.kind === "question" ? asked.questions.map(({ text }) => text) : asked.action.subject;
}

function forShowing({ session, work }: Step, { action }: Ask & { kind: "approval" }, route: Route): Ask {
  const retry = route.via === "message" || undefined;
  const offersAlways = session.project && !retry && work.turn.mode !== "plan" && route.via !== "hold";
  return {
    kind: "approval",
    // The subject stays whole: nobody should approve a command of which they saw a part.
    action: { ...action, detail: action.detail && startAndEnd(action.detail) },
    rule: offersAlways ? ruleFor(action, session.workspace.root) : undefined,
    ...retry && { retry },
    ...route.via === "hold" && { byWisp: true },
  };
}

function isCovered({ session, world }: Step, request: PendingRequest): boolean {
  if (request.kind !== "approval" || !request.rule) return false;
  return world.rules.some((rule) => allows(rule, request.action, session.workspace.root));
}

export function pendingRequest({ session }: Pick<Step, "session">, id: string): PendingRequest {
  const request = session.requests.find((each) => each.id === id);
  if (!request) throw new WispError("conflict", `Request ${id} no longer waits: it was answered or withdrawn`);
  return request;
}

export function answer(step: Step, id: string, given: Answer): void {
  const request = pendingRequest(step, id);
  if ((request.kind === "question") !== (given.kind === "answers")) {
    const needs = request.kind === "question" ? "a question: it needs an answer" : "an approval: allow or deny it";
    throw new WispError("invalid", `Request ${id} is ${needs}`);
  }
  if (request.kind === "question" && given.kind === "answers") {
    const { length } = request.questions;
    if (given.answers.length !== 1 && given.answers.length !== length) {
      throw new WispError("invalid", `Request ${id} takes ${length} answers, or one for all of its questions`);
    }
  }
  resolve(step, request, given, "user");
  for (const other of step.session.requests) {
    if (isCovered(step, other)) resolve(step, other, { kind: "allow" }, "rule");
  }
}

function resolve(step: Step, request: PendingRequest, given: Answer, by: "user" | "rule"): void {
  const route = step.work.routes[request.id];
  step.dropRequests((id) => id === request.id);
  step.emit({ type: "answer", request: request.id, answer: given, by });
  audit(step, request, given, by);
  if (route.via === "harness") send(step, { kind: "answer", ref: route.ref, answer: given });
  else if (route.via !== "message") {
    step.work.answered.push({ request: request.id, via: route.via, ask: request, answer: given });
  } else if (route.closing && given.kind === "answers" && given.answers.length === 1) tell(step, given.answers[0]);
  else tell(step, lateAnswer(request, given), given.kind === "allow" ? "auto" : undefined);
}

/** The tool call or hold that asked has its answer. With `missed` it never got it, so the agent is told by message. */
export function collect(step: Step, request: string, { missed = false } = {}): void {
  const answered = step.work.answered.find((each) => each.request === request);
  step.work.answered = step.work.answered.filter((each) => each !== answered);
  if (!answered || !missed) return;
  callsGone(step, "ask_question");
  tell(step, lateAnswer(answered.ask, answered.answer));
}

function lateAnswer(asked: Ask, given: Answer): string {
  if (asked.kind === "approval") {
    const what = `${asked.action.tool}: ${asked.action.subject}`;
    if (given.kind === "deny") return `This was denied, so go on without it. ${what}\n${given.message ?? ""}`.trim();
    return `This is now allowed, so try it again. ${what}`;
  }
  const answers = given.kind === "answers" ? given.answers : [];
  const questions = asked.questions.map(({ text }) => `You asked: ${text}`);
  if (answers.length === 1) return [...questions, `My answer: ${answers[0]}`].join("\n");
  return questions.map((question, index) => `${question}\nMy answer: ${answers[index]}`).join("\n\n");
}

/** Gets an answer to the agent as soon as that can be done without cutting it short. */
function tell(step: Step, text: string, modeOnce?: Mode): void {
  if (!modeOnce && canSteer(step)) return steer(step, text);
  const message = { ...storeMessage(step, { text, from: "user" }), modeOnce };
  const { phase, next } = step.work;
  if (phase.kind === "idle" || phase.kind === "held") begin(step, message);
  else next.push(message);
}
