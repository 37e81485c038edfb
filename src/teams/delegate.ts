import { Buffer } from "node:buffer";
import { digestOf } from "../protocol/digest.ts";
import { WispError } from "../protocol/errors.ts";
import { exceeds, isUntrusted, type Mode, type Session } from "../protocol/session.ts";
import { type Member, memberNames, TEAM_LIMITS, type Template } from "../protocol/team.ts";
import type { ToolCall } from "../server/agent_tools.ts";
import type { Daemon } from "../server/context.ts";
import { chooseMode } from "../sessions/choice.ts";
import { checkPrompt } from "../sessions/launch.ts";
import { takeCheckpoint } from "../workspace/checkpoint.ts";
import { resultsOf, untilFinished } from "./results.ts";
import { enlist, isFinished, markReported, statesOf, withTeam } from "./roster.ts";
import { findTemplates, pickTemplate } from "./templates.ts";

export interface Task {
  prompt: string;
  title?: string;
  member?: string;
  role?: string;
}

interface Assignment {
  task: Task;
  digest: string;
  name: string;
  member: Member;
  template: Template;
  mode: Mode;
}

/** How many work at once for a harness that delegates to itself. */
const OWN_HELPERS = 4;

/**
 * Starts a helper for each task, and answers with their results. A result counts as given only once it has been sent,
 * so a call that is cut off can be made again, and if it is not, the results reach the lead as a message.
 */
export async function delegate(call: ToolCall<{ tasks: Task[] }>): Promise<string> {
  const { daemon, session: lead, input, signal, respond } = call;
  const { epoch } = (await daemon.ledger.read(lead.id)).work;
  const ids = await withTeam(daemon, lead.id, () => startHelpers(daemon, lead, input.tasks));
  if (ids.length === 0) return "No helper's result is outstanding.";
  await untilFinished(daemon, ids, { lead: lead.id, signal });
  const text = await resultsOf(daemon, ids);
  // A harness may leave the call open when its turn ends, and would then drop the answer.
  if ((await daemon.ledger.read(lead.id)).work.epoch !== epoch) return "The results will come as a message.";
  await respond(text);
  await daemon.sessions.change(lead.id, ({ session }) => markReported(session, ids));
  return text;
}

/** `caller` has the mode of the run that calls. Returns the ids of the tasks' helpers, new or not. */
async function startHelpers(daemon: Daemon, caller: Session, tasks: Task[]): Promise<string[]> {
  if (!caller.team) {
    const members = [{ agent: caller.agent, model: caller.model, effort: caller.effort, count: OWN_HELPERS }];
    await daemon.sessions.change(caller.id, ({ session }) => session.team ??= { members, helpers: [], unreported: [] });
  }
  const { session, work } = await daemon.ledger.read(caller.id);
  const team = session.team!;
  if (work.phase.kind !== "working") throw new WispError("conflict", "This turn is over, so it cannot delegate");
  if (tasks.length === 0) return team.unreported;

  const outstanding = await statesOf(daemon, team.unreported);
  const busy = outstanding.filter((state) => !isFinished(state)).map((state) => state.session.helper!.member);
  const templates = await findTemplates(daemon.home, session.project?.path);
  // Every task is checked before any helper starts.
  const planned = tasks.map((task): string | Assignment => {
    checkPrompt(task.prompt);
    const digest = digestOfTask(task);
    const again = outstanding.findIndex((state) => state.session.helper!.task === digest);
    if (again >= 0) return outstanding.splice(again, 1)[0].session.id;
    const assignment = assign(task, { members: team.members, templates, busy });
    busy.push(assignment.name);
    return { ...assignment, task, digest, mode: modeOf(daemon, assignment, caller) };
  });
  const fresh = planned.filter((each) => typeof each !== "string");
  if (team.helpers.length + fresh.length > TEAM_LIMITS.helpersPerLead) {
    throw new WispError("too_large", `A session can have ${TEAM_LIMITS.helpersPerLead} helpers in all`);
  }
  const env = daemon.environments.shellOf(caller.id);
  for (const { member } of fresh) await daemon.harnesses.locate(member.agent, env);
  const depth = await depthUnder(daemon, session);
  const maxBudgetUsd = await budgetShare(daemon, session, fresh.length);

  // Only a worktree remembers that its code is an outsider's.
  const needsCopy = ({ mode }: Assignment): boolean => mode !== "plan" || isUntrusted(session);
  const copy = fresh.some(needsCopy) ? await startingTree(daemon, session) : undefined;
  const ids: string[] = [];
  for (const each of planned) {
    const base = typeof each !== "string" && needsCopy(each) ? copy : undefined;
    ids.push(typeof each === "string" ? each : await launchHelper(daemon, caller, each, { depth, maxBudgetUsd, base }));
  }
  return ids;
}

/** The member that the task names, or else the least busy of those that suit its role. */
function assign(
  task: Task,
  { members, templates, busy }: { members: Member[]; templates: Template[]; busy: string[] },
): Pick<Assignment, "name" | "member" | "template"> {
  const names = memberNames(members);
  const all = members.map((member, at) => ({ member, name: names[at] }));
  const asked = task.role === undefined ? undefined : pickTemplate(templates, task.role);
  const suited = task.member !== undefined ? all.filter(({ name }) => name === task.member!.toLowerCase()) : [
    all.filter(({ member }) => member.role === asked?.name && (asked || !member.role)),
    all.filter(({ member }) => member.agent === asked?.agent),
    all.filter(({ member }) => !member.role),
    all,
  ].find((some) => some.length > 0)!;
  if (suited.length === 0) {
    throw new WispError("invalid", `The team has no member "${task.member}". It has: ${names.join(", ")}`);
  }
  const load = ({ name, member }: typeof all[number]): number =>
    busy.filter((each) => each === name).length / (member.count ?? 1);
  const [chosen] = suited.toSorted((a, b) => load(a) - load(b));
  return { ...chosen, template: asked ?? pickTemplate(templates, chosen.member.role ?? "general") };
}

/** The lead's mode, or less where the role says so or the member refuses Full auto. */
function modeOf(daemon: Daemon, { member, template }: Pick<Assignment, "member" | "template">, lead: Session): Mode {
  const mode = template.mode && exceeds(lead.mode, template.mode) ? template.mode : lead.mode;
  try {
    return chooseMode(daemon, member.agent, { mode, env: daemon.environments.shellOf(lead.id) }).mode;
  } catch (error) {
    if (mode === "auto") return "edits";
    throw error;
  }
}

/** The depth of this session's helpers. A helper that launches a session with a team does not start the count anew. */
async function depthUnder(daemon: Daemon, lead: Session): Promise<number> {
  let above: Session | undefined = lead;
  while (above?.parent && !above.helper) above = (await statesOf(daemon, [above.parent]))[0]?.session;
  const depth = (above?.helper?.depth ?? 0) + 1;
  const { teamDepth } = daemon.settings.current;
  if (depth <= teamDepth) return depth;
  throw new WispError("forbidden", `Helpers may be ${teamDepth} deep (the teamDepth setting). Do the work yourself`);
}

/** What is left of the lead's budget, if it has one, split evenly between it and `count` new helpers. */
async function budgetShare(daemon: Daemon, lead: Session, count: number): Promise<number | undefined> {
  if (lead.maxBudgetUsd === undefined || count === 0) return undefined;
  let leftUsd = lead.maxBudgetUsd - (lead.usage.costUsd ?? 0);
  for (const state of await statesOf(daemon, lead.team!.helpers)) {
    leftUsd -= (isFinished(state) ? state.session.usage.costUsd : state.session.maxBudgetUsd) ?? 0;
  }
  if (leftUsd > 0) return leftUsd / (count + 1);
  throw new WispError("forbidden", "This session's budget leaves nothing for another helper");
}

/** The lead's files as a commit, or undefined where no worktree can be made of them. */
async function startingTree(daemon: Daemon, lead: Session): Promise<string | undefined> {
  if (!("repo" in lead.workspace) || !lead.workspace.base) return undefined;
  const name = `helper-${lead.team!.helpers.length + 1}`;
  const commit = await daemon.sessions.exclusively(lead.id, () => takeCheckpoint(lead, name));
  if (commit) return commit;
  throw new WispError("unavailable", "Checkpoints are paused here, so no helper can get a copy of your files");
}

/** With a `base` the helper gets a worktree of it. Without one it works in the lead's own folder. */
async function launchHelper(
  daemon: Daemon,
  lead: Session,
  assignment: Assignment,
  { depth, base, maxBudgetUsd }: { depth: number; base?: string; maxBudgetUsd?: number },
): Promise<string> {
  const { task, digest, name, member, template, mode } = assignment;
  const mayLead = depth < daemon.settings.current.teamDepth && !daemon.harnesses.get(member.agent).capabilities.noMcp;
  // A template's model and level belong to its own harness.
  const tuning = template.agent === member.agent ? template : undefined;
  const helper = await daemon.sessions.launch({
    prompt: task.prompt,
    title: task.title,
    agent: member.agent,
    model: member.model ?? tuning?.model,
    effort: member.effort ?? tuning?.effort,
    mode,
    // A scratch folder must not become a project.
    cwd: lead.project ? lead.cwd : undefined,
    also: lead.also,
    maxBudgetUsd,
    ...base ? { base } : { worktree: false },
    team: mayLead ? lead.team!.members : undefined,
  }, {
    parent: lead,
    from: "wisp",
    amend: ({ session, work }) => {
      work.uncapped = true;
      session.helper = { member: name, role: template.name, depth, task: digest };
      if (base) return;
      // A plain folder to this session, so that it takes no checkpoints and claims nobody else's changes.
      session.workspace = { kind: "folder", root: lead.workspace.root };
      Object.assign(session, { cwd: lead.cwd, branch: null });
    },
  });
  await enlist(daemon, helper);
  return helper.id;
}

/** Its form must not change: it is stored with the helper, for a call that is repeated after an upgrade. */
function digestOfTask({ prompt, member, role }: Task): string {
  return Buffer.from(digestOf(JSON.stringify([prompt, member, role])), "hex").toString("base64url");
}
