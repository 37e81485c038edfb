import { AUTO, type AutoState, GOALS, isGoal } from "../protocol/auto.ts";
import { WispError } from "../protocol/errors.ts";
import type { LaunchRequest } from "../protocol/requests.ts";
import { isUntrusted } from "../protocol/session.ts";
import { toolRulesOf } from "../protocol/tool_rules.ts";
import { classify } from "../router/classify.ts";
import { DEFAULT } from "../router/levels.ts";
import { route, type Task } from "../router/route.ts";
import { noHarness } from "../sessions/choice.ts";
import type { Chooser, Chosen } from "../sessions/extensions.ts";
import type { Auto } from "./auto.ts";
import { noCandidateText, whyText } from "./explain.ts";

type Place = Parameters<Chooser>[1];

/** Picks for a launch or a follow-up that is Auto's. */
export async function choose(auto: Auto, request: LaunchRequest, place: Place): Promise<Chosen> {
  const { project, session, untrusted = session && isUntrusted(session) } = place;
  const { daemon } = auto;
  const model = request.model ?? session?.auto?.goal ?? auto.defaultModel(request.agent, project) ?? DEFAULT;
  if (!isGoal(model) && model !== DEFAULT) return await harnessFor(auto, request, model);

  const goal = isGoal(model) ? model : "balanced";
  const important = !!request.important;
  const task: Task = { goal, kind: classify(request.prompt), important, level: request.effort };
  const ruled = !!(session?.toolRules ?? toolRulesOf(request, place.parent));
  const mode = request.mode ?? session?.mode;
  const situation = await auto.situation({ env: request.env, mode, untrusted, ruled });
  situation.handsOver &&= !session && request.worktree !== false && mode !== "plan";
  const decision = route(task, situation);
  if (decision.kind === "none") {
    if (!await daemon.harnesses.firstInstalled(request.env)) throw await noHarness(daemon);
    const hint = "See wisp auto. Name a harness with --agent, or try --model cheap.";
    throw new WispError("conflict", noCandidateText(task, situation), { hint });
  }

  const pick = decision.pick.candidate;
  const state: AutoState = {
    goal,
    kind: task.kind,
    important,
    level: task.level,
    pick,
    why: whyText(task, decision),
    tried: [],
    steps: [],
  };
  return {
    choice: { agent: pick.agent, model: pick.model, effort: pick.effort },
    amend({ session: now }): void {
      if (session) {
        now.auto = { ...now.auto, ...state, steps: now.auto?.steps ?? [], followedUp: true };
        return;
      }
      const changesCode = now.workspace.kind === "worktree" && now.mode !== "plan" && task.kind !== "question";
      const competes = goal === "best" && daemon.settings.current.autoBestOfTwo && changesCode && !request.team?.length;
      now.auto = { ...state, unattended: request.unattended, contest: competes ? {} : undefined };
    },
  };
}

/** A model named without a harness is run as asked, by the harness that lists it. */
async function harnessFor(auto: Auto, { agent, env }: LaunchRequest, model: string): Promise<Chosen> {
  if (agent === AUTO) {
    throw new WispError("invalid", `With Auto the model names a goal (${GOALS.join(", ")}), and "${model}" is none`, {
      hint: "To run that model, leave out --agent or name its harness.",
    });
  }
  const listings = await auto.listings.present(env);
  const lister = listings.find(({ models }) => models.some(({ id }) => id === model));
  const chosen = lister?.agent ?? await auto.daemon.harnesses.firstInstalled(env);
  if (!chosen) throw await noHarness(auto.daemon);
  return { choice: { agent: chosen, model } };
}
