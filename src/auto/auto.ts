import type { Abilities } from "../adapters/adapter.ts";
import type { Env } from "../process/exec.ts";
import { AUTO, type Candidate, isGoal } from "../protocol/auto.ts";
import type { Project } from "../protocol/project.ts";
import type { AgentChoice, Mode } from "../protocol/session.ts";
import { type Listing, type Model, modelsOf, without } from "../router/candidates.ts";
import { DEFAULT } from "../router/levels.ts";
import type { Situation } from "../router/route.ts";
import type { Daemon } from "../server/context.ts";
import { chooseMode } from "../sessions/choice.ts";
import { Listings } from "./listings.ts";
import { Outcomes } from "./outcomes.ts";
import type { Rests } from "./rests.ts";

/** What Auto's parts share: it gathers from the daemon all that the pure router is told. */
export class Auto {
  readonly daemon: Daemon;
  readonly rests: Rests;
  readonly listings: Listings;
  readonly outcomes: Outcomes;

  constructor(daemon: Daemon, rests: Rests) {
    this.daemon = daemon;
    this.rests = rests;
    this.listings = new Listings(daemon);
    this.outcomes = new Outcomes(daemon);
  }

  models(listings: Listing[]): Model[] {
    return modelsOf(listings, this.daemon.settings.current.autoTiers);
  }

  /** A default model belongs to the default harness, so beside an explicit `auto` only a goal counts. */
  defaultModel(agent: string | undefined, project?: Pick<Project, "settings">): string | undefined {
    const layers = [project?.settings ?? {}, this.daemon.settings.current];
    const isOurs = (layer: typeof layers[number]): boolean =>
      isGoal(layer.model) || (agent !== AUTO && !!layer.model && (layer.agent ?? AUTO) === AUTO);
    return layers.find(isOurs)?.model;
  }

  /** Who could work in that mode right now, and what is known of them. */
  async situation(
    { env, mode, wait, untrusted, ruled }: {
      env?: Env;
      mode?: Mode;
      wait?: "first";
      untrusted?: boolean;
      ruled?: boolean;
    },
  ): Promise<Situation> {
    const [listings, evidence] = await Promise.all([this.listings.present(env, wait), this.outcomes.evidence()]);
    let models = without(this.models(listings), this.daemon.settings.current.autoExclude);
    // With nobody left, the launch or the run is what tells the user why.
    models = preferably(models, ({ agent }) => this.#grants(agent, mode, env));
    const abilitiesOf = (agent: string): Abilities => this.daemon.harnesses.get(agent).adapter.abilities?.(agent) ?? {};
    if (ruled) models = preferably(models, ({ agent }) => !!abilitiesOf(agent).toolRules);
    if (untrusted) models = preferably(models, ({ agent }) => !!abilitiesOf(agent).untrusted);
    models = preferably(models, ({ agent }) => this.rests.of(agent)?.cause !== "sign-in");
    const limited = this.rests.current().filter(({ cause }) => cause === "limit");
    const limitedUntil = new Map(limited.map(({ agent, until }) => [agent, until]));
    return {
      models,
      evidence,
      limitedUntil,
      handsOver: this.daemon.settings.current.autoHandOver,
      now: Date.now(),
      random: Math.random,
    };
  }

  /** The candidate that a choice amounts to, whoever made it. A default is known by the model that it stands for. */
  async identify({ agent, model = DEFAULT, effort = DEFAULT }: Omit<AgentChoice, "mode">): Promise<Candidate> {
    const models = this.models([await this.listings.of(agent)]);
    const listed = models.flatMap(({ candidates, isDefault }) =>
      candidates.filter((each) => each.model === model || (model === DEFAULT && isDefault))
    );
    const known = listed.find((each) => each.effort === effort);
    if (known) return known;
    const unlisted = { id: model, name: model, isDefault: false, efforts: [effort] };
    const like = listed[0] ?? this.models([{ agent, models: [unlisted] }])[0].candidates[0];
    return { ...like, key: `${agent}:${like.family}:${effort}`, level: effort, effort };
  }

  #grants(agent: string, mode: Mode | undefined, env?: Env): boolean {
    try {
      return !!chooseMode(this.daemon, agent, { mode, env });
    } catch {
      return false;
    }
  }
}

function preferably<T>(items: T[], test: (item: T) => boolean): T[] {
  const kept = items.filter(test);
  return kept.length > 0 ? kept : items;
}
