import { inspectCheckout } from "../git/checkout.ts";
import { realFolder } from "../projects/projects.ts";
import {
  AUTO,
  type AutoOverview,
  type Explanation,
  type Goal,
  isGoal,
  type Standing,
  type TaskKind,
} from "../protocol/auto.ts";
import type { ExplainRequest } from "../protocol/auto_schemas.ts";
import { dollars, percent } from "../protocol/usage.ts";
import { without } from "../router/candidates.ts";
import { classify } from "../router/classify.ts";
import { type Decision, rateAll, route, rungsFor, type Situation, type Task } from "../router/route.ts";
import type { Auto } from "./auto.ts";
import { clockTime } from "./steps.ts";

const KIND_NAMES: Record<TaskKind, string> = {
  bug: "a bug fix",
  feature: "a feature",
  ui: "UI work",
  tests: "work on tests",
  refactor: "a refactor",
  docs: "docs",
  release: "a release",
  question: "a question",
};

/** Why this pick, for the card. An estimate is given only once the user's own tasks are behind it. */
export function whyText(task: Task, decision: Exclude<Decision, { kind: "none" }>): string {
  const { candidate: { tier }, posterior: { success, costUsd, tasks, pricedTasks } } = decision.pick;
  const basis = tasks === 0
    ? "It has no record here yet, so this rests on what is assumed of its tier."
    : `From ${tasks} of your tasks, success is estimated at ${percent(success)}` +
      (pricedTasks > 0 ? `, for about ${dollars(costUsd)}.` : "; its cost is unknown.");
  return [`This reads as ${KIND_NAMES[task.kind]}.`, ruleText(task, tier), drawText(task, decision), basis].join(" ");
}

function ruleText({ goal, tried = [] }: Task, tier: string): string {
  const model = `${tier === "everyday" ? "an" : "a"} ${tier} model`;
  if (tried.length > 0) return `${tried.at(-1)!.key} did not get it done, so it goes to ${model}.`;
  if (goal === "cheap") return `Cheap takes the best value for money, here ${model}.`;
  if (tier !== "frontier") return `No frontier model can run, so it goes to ${model}.`;
  return goal === "best" ? "Best takes a frontier model, thinking hard." : "Balanced takes a frontier model.";
}

function drawText({ important }: Task, decision: Exclude<Decision, { kind: "none" }>): string {
  if (decision.kind === "wait") {
    return `All are at their limits, and this one is back first, at ${clockTime(decision.until)}.`;
  }
  const { draw, pick } = decision;
  if (draw.length === 1) return "This is the only one available.";
  if (important) return "This one has the best estimate.";
  const leads = pick.value >= draw[0].value;
  return `This one won the draw among ${draw.length}${
    leads ? "" : `, though ${draw[0].candidate.key} has the better estimate`
  }.`;
}

export function noCandidateText({ goal }: Task, { models }: Situation): string {
  if (models.length === 0) return "Auto has no model to pick: none is installed, or autoExclude leaves none";
  return `Auto has no model for ${goal}: only small ones are available, and it never takes those`;
}

/** The goal of a launch in that folder that names none. */
async function usualGoal(auto: Auto, cwd: string | undefined): Promise<Goal> {
  const folder = cwd && realFolder(cwd);
  const project = auto.daemon.projects.at(folder && ((await inspectCheckout(folder))?.repo ?? folder));
  const model = auto.defaultModel(AUTO, project);
  return isGoal(model) ? model : "balanced";
}

export async function explain(auto: Auto, { prompt, goal: asked, cwd, env }: ExplainRequest): Promise<Explanation> {
  const goal = asked ?? await usualGoal(auto, cwd);
  const situation = await auto.situation({ env, wait: "first" });
  const { models, evidence, limitedUntil, now } = situation;
  const task: Task = { goal, kind: classify(prompt), important: true };
  const decision = route(task, situation);
  const drawn = new Set(decision.kind === "run" ? decision.draw.map(({ candidate }) => candidate) : []);
  const tiers = new Set([...drawn].map(({ tier }) => tier));
  const allowed = new Set(rungsFor(task, models).flat().map(({ tier }) => tier));

  const candidates = rateAll(models, task, situation).map(({ candidate, posterior, value }): Standing => {
    const { alpha: _alpha, beta: _beta, ...estimate } = posterior;
    const standing = { ...candidate, ...estimate, value };
    const [limitEnds, benchEnds = now] = [
      limitedUntil.get(candidate.agent),
      evidence.benchedUntil(candidate, task.kind),
    ];
    if (drawn.has(candidate)) return standing;
    if (!allowed.has(candidate.tier)) return { ...standing, out: `not a tier for ${goal}` };
    if (limitEnds) return { ...standing, out: `at its limit until ${clockTime(limitEnds)}` };
    if (goal !== "cheap" && !tiers.has(candidate.tier)) {
      return { ...standing, out: "only if no frontier model can run" };
    }
    if (benchEnds > now) return { ...standing, out: `benched for this kind until ${clockTime(benchEnds)}` };
    return { ...standing, out: `not among the best ${drawn.size}` };
  }).sort((a, b) => Number(!!a.out) - Number(!!b.out));

  const about = { goal, kind: task.kind, candidates };
  if (decision.kind === "none") return { ...about, why: `${noCandidateText(task, situation)}.` };
  return { ...about, pick: decision.pick.candidate.key, why: whyText(task, decision) };
}

export async function overview(auto: Auto, { refresh = false } = {}): Promise<AutoOverview> {
  const all = auto.models(await auto.listings.present(undefined, refresh ? "refresh" : "first"));
  const kept = new Set(without(all, auto.daemon.settings.current.autoExclude).map(({ key }) => key));
  const evidence = await auto.outcomes.evidence();
  const models = all.map(({ key, agent, family, tier, candidates }) => {
    const levels = candidates.map(({ level }) => level);
    return { agent, family, tier, levels, excluded: !kept.has(key), tasks: evidence.tasksOf(key) };
  });
  return { models, resting: auto.rests.current() };
}
