import { sessionPath } from "../client/client.ts";
import { inspectCheckout } from "../git/checkout.ts";
import { realFolder } from "../projects/projects.ts";
import { AUTO } from "../protocol/auto.ts";
import { type Contender, MAX_CONTENDERS } from "../protocol/compare.ts";
import { digestOf } from "../protocol/digest.ts";
import { WispError } from "../protocol/errors.ts";
import { ANY, bareId, LOCAL } from "../protocol/machines.ts";
import { parse } from "../protocol/parse.ts";
import { type LaunchRequest, launchSchema, type RerunRequest } from "../protocol/requests.ts";
import type { Base, Session } from "../protocol/session.ts";
import { usualMode } from "../settings/shared_file.ts";
import type { Machines } from "./machines.ts";
import { originOf } from "./origin.ts";
import { idFor } from "./qualify.ts";
import * as schemas from "./schemas.ts";
import { type RepoAt, Site } from "./sites.ts";

/** What a launch starts from. Without a base it works in the checkout, or finds its pull request itself. */
interface Source extends RepoAt {
  subfolder: string;
  base?: Base;
}

/** Launches that are on their way to each computer, which `any` counts as work there. */
const arriving = new Map<string, number>();

/** Launches on each computer that `request.machine` names, once for each contender. Several make a comparison. */
export async function launchOn(
  machines: Machines,
  request: LaunchRequest,
  { contenders = [{}], ...marks }:
    & { contenders?: Partial<Contender>[] }
    & Pick<schemas.PeerLaunch, "from" | "recipe" | "notes">,
): Promise<Session[]> {
  const names = [...new Set(request.machine!.split(",").map((name) => name || LOCAL))];
  if (names.length * contenders.length > MAX_CONTENDERS) {
    throw new WispError("invalid", `One launch can start ${MAX_CONTENDERS} sessions at most`);
  }
  if (names.length > 1 && names.includes(ANY)) throw new WispError("invalid", "any cannot go with other machines");
  if (request.remoteCwd && (request.cwd || names.length > 1 || names[0] === ANY)) {
    throw new WispError("invalid", "A machine's own folder goes with that one machine, and no other folder");
  }
  const { key = crypto.randomUUID() } = request;
  const name = names[0] === ANY ? await leastBusy(machines, request, contenders) : undefined;
  const chosen = name ? [name] : names;
  try {
    if (!name) { for (const each of chosen) count(each, 1); }
    // One that cannot be reached, or cannot get the project, must not leave the others running.
    const sites = await Promise.all(chosen.map((each) => Site.named(machines, each)));
    if (request.also?.length && sites.some(({ remote }) => remote)) {
      throw new WispError("invalid", "Related folders are this computer's, so they cannot go to another machine");
    }
    const source = sites.length > 1 || sites[0].remote || contenders.length > 1
      ? await sourceOf(machines, request)
      : undefined;
    const places = await Promise.all(sites.map((site) => bring(site, source)));
    const isSeveral = sites.length * contenders.length > 1;
    // An id that is the same for a retry.
    const comparison = isSeveral ? digestOf(key).slice(0, 12) : undefined;
    const launches = [];
    for (const [at, site] of sites.entries()) {
      for (const contender of contenders) {
        const own: LaunchRequest = withDefaults(machines, { ...request, ...contender, ...places[at] }, source);
        own.key = isSeveral ? `${launches.length} ${key}` : key;
        const installed = await site.remote?.harnesses() ?? await installedHere(machines);
        const has = installed.some(({ id }) => [id, AUTO, undefined].includes(own.agent));
        launches.push({ site, own, at: launches.length, rank: has ? 2 : site.remote ? 0 : 1 });
      }
    }
    const started: Session[] = [];
    // Those that may lack the harness go first, so that they refuse before any other has begun.
    for (const { site, own, at } of launches.toSorted((a, b) => a.rank - b.rank)) {
      try {
        own.attachments = await site.uploads(request.attachments);
        started[at] = await start(machines, site, { ...marks, request: own, base: source?.base, comparison });
      } catch (cause) {
        if (started.length === 0 || !(cause instanceof WispError)) throw cause;
        const hint = `Already started: ${started.flatMap(({ id }) => id).join(", ")}. ${cause.hint ?? ""}`.trim();
        throw new WispError(cause.code, cause.message, { hint, cause });
      }
    }
    return started;
  } finally {
    for (const each of chosen) count(each, -1);
  }
}

/** Launches a session's first prompt again on another computer, from the same commit. */
export async function rerunOn(
  machines: Machines,
  id: string,
  { beside, ...asked }: RerunRequest & { beside: boolean },
): Promise<Session> {
  const { api } = machines.daemon;
  const [from, site] = await Promise.all([Site.of(machines, id), Site.named(machines, asked.machine)]);
  const [session, [first]] = await Promise.all([api.session(id), api.turns(id, { limit: 1 })]);
  const { workspace, cwd, team } = session;
  if (workspace.kind === "checkout" || workspace.kind === "folder") {
    throw new WispError("conflict", `Session ${id} works in a folder of its own computer, so it can only rerun there`);
  }
  const source = workspace.kind === "scratch" ? undefined : {
    site: from,
    repo: workspace.repo,
    subfolder: parse(schemas.subfolder, cwd.slice(workspace.root.length)),
    base: parse(schemas.base, workspace.base),
  };
  const { agent = first.agent, mode = from.trustedMode(first.mode) } = asked;
  const request = parse(launchSchema, {
    ...agent === first.agent && { model: first.model, effort: first.effort },
    ...asked,
    ...await bring(site, source),
    ...{ agent, mode, prompt: first.prompt, team: team?.members },
    attachments: await Promise.all(first.attachments.slice(0, 20).map((each) => site.copyAttachment(id, each))),
  });
  const comparison = beside ? session.comparison?.id ?? id : undefined;
  const rerun = await start(machines, site, { request, base: source?.base, comparison });
  if (comparison && !session.comparison) {
    await from.session("PUT", sessionPath(bareId(id), "/comparison"), { id: idFor(from.name, comparison) });
  }
  return rerun;
}

async function sourceOf(machines: Machines, request: LaunchRequest): Promise<Source | undefined> {
  if (request.cwd === undefined) return undefined;
  const checkout = await inspectCheckout(realFolder(request.cwd), request.base);
  if (!checkout?.base) {
    throw new WispError("conflict", `${request.cwd} has no git commit, so it cannot go to another machine`, {
      hint: "Other machines get a project from its git origin. With --no-folder, a task needs none.",
    });
  }
  const { repo, prefix, base } = checkout;
  await machines.daemon.projects.use(repo, { git: true, confirm: request.confirm });
  const isFixed = request.worktree !== false && !base.pull;
  const site = await Site.named(machines, LOCAL);
  return { site, repo, subfolder: prefix && `/${prefix}`, base: isFixed ? base : undefined };
}

/** Gets the project and its base commit to the site, and gives the fields of a launch from there. */
async function bring(site: Site, source: Source | undefined): Promise<Pick<LaunchRequest, "cwd" | "base">> {
  if (!source) return {};
  const repo = await site.checkoutOf(source);
  if (source.base) await site.fetchCommit(repo, source, source.base.commit);
  return { cwd: repo + source.subfolder, ...source.base && { base: source.base.commit } };
}

/** The project's own harness and model hold on every computer. */
function withDefaults({ daemon }: Machines, request: LaunchRequest, source: Source | undefined): LaunchRequest {
  const { agent, model } = daemon.projects.at(source?.repo)?.settings ?? {};
  if (!agent || (request.agent ?? agent) !== agent) return request;
  return { ...request, agent, model: request.model ?? model };
}

async function start(machines: Machines, site: Site, launch: schemas.PeerLaunch): Promise<Session> {
  const { remoteCwd, cwd = remoteCwd } = launch.request;
  const request = { ...launch.request, cwd, remoteCwd: undefined, machine: undefined };
  const comparison = launch.comparison && idFor(site.name, launch.comparison);
  const sent = site.remote ? await forMachine(machines, site, request) : { request, notes: [] };
  return await site.session("POST", "/api/peer/launch", {
    ...launch,
    comparison,
    request: sent.request,
    notes: [...launch.notes ?? [], ...sent.notes ?? []],
  });
}

/** The user's defaults are this computer's, wherever the work runs. Its environment stays here. */
async function forMachine(machines: Machines, site: Site, asked: LaunchRequest): Promise<schemas.PeerLaunch> {
  const installed = await site.remote!.harnesses();
  const usual = machines.daemon.settings.current;
  const hasUsual = usual.agent === AUTO || installed.some(({ id }) => id === usual.agent);
  const agent = asked.agent ?? (hasUsual ? usual.agent : undefined);
  const model = asked.model ?? (agent === usual.agent ? usual.model : undefined);
  const mode = asked.mode ?? await usualMode(machines.daemon, asked.cwd && realFolder(asked.cwd), asked.byHand);
  const refusal = !asked.mode && mode === "auto" &&
    installed.find(({ id, fullAutoRefusal }) => fullAutoRefusal && [id, AUTO, undefined].includes(agent));
  return {
    request: { ...asked, agent, model, mode: refusal ? "edits" : mode, env: undefined, byHand: undefined },
    notes: refusal ? [`Running in Edits instead of Full auto. ${refusal.fullAutoRefusal}`] : undefined,
  };
}

async function installedHere({ daemon }: Machines): Promise<{ id: string }[]> {
  return (await daemon.harnesses.list()).filter(({ path, problem }) => path && !problem);
}

function count(name: string, change: number): void {
  arriving.set(name, (arriving.get(name) ?? 0) + change);
}

/** Of the computers that have the harness, the one with the fewest sessions at work; this one, in a tie. It is counted. */
async function leastBusy(
  machines: Machines,
  request: LaunchRequest,
  contenders: Partial<Contender>[],
): Promise<string> {
  const { store, sessions, settings } = machines.daemon;
  const placed = ["placed", request.key ?? ""];
  const earlier = await store.get<string>(placed);
  const agents = contenders.map(({ agent }) => agent ?? request.agent ?? settings.current.agent ?? AUTO);
  const has = (ids: string[]): boolean =>
    agents.every((agent) => agent === AUTO ? ids.length > 0 : ids.includes(agent));
  const own = (await installedHere(machines)).map(({ id }) => id);
  const busyHere = (await sessions.list({ group: "working", state: ["queued", "running"] })).length;
  const remotes = await canTravel(machines, request) ? machines.all.filter(({ isOnline }) => isOnline) : [];
  const able = [
    ...has(own) ? [{ name: LOCAL, busy: busyHere }] : [],
    ...remotes.map((remote) => remote.describe()).filter((each) => has(each.harnesses.map(({ id }) => id))),
  ];
  const load = ({ name, busy }: { name: string; busy: number }): number => busy + (arriving.get(name) ?? 0);
  const name = earlier ?? able.sort((a, b) => load(a) - load(b)).at(0)?.name;
  if (!name) {
    const what = agents.filter((agent) => agent !== AUTO).join(" and ") || "a coding agent";
    throw new WispError("conflict", `No computer that can take this task has ${what}`, { hint: "See wisp machines." });
  }
  count(name, 1);
  // A retry must go where the first try went.
  if (request.key && !earlier) await store.commit([{ key: placed, value: name }]);
  return name;
}

async function canTravel({ daemon }: Machines, { cwd, also, worktree }: LaunchRequest): Promise<boolean> {
  if (also?.length || worktree === false) return false;
  if (cwd === undefined) return true;
  const checkout = await inspectCheckout(realFolder(cwd));
  return !!checkout?.base && (await originOf(checkout.repo, await daemon.daemonEnv())).keys.length > 0;
}
