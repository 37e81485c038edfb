/** Made-up models and tasks, on which a change of policy can be judged without fitting it to recorded outcomes. */
// @ts-types="@types/d3-random"
import { randomInt, randomNormal, randomUniform } from "d3-random";
import { type Tier, TIERS } from "../../src/protocol/auto.ts";
import { TIER_PRIORS } from "../../src/router/assumptions.ts";
import { type RecordedTask, seeded } from "./router_replay.ts";

const TASKS = 250;

/** `ability` is the normal quantile of the tier's assumed success. */
const LINE_UP: Record<Tier, { fewest: number; most: number; ability: number }> = {
  small: { fewest: 1, most: 2, ability: 0.126 },
  everyday: { fewest: 1, most: 2, ability: 0.385 },
  frontier: { fewest: 2, most: 4, ability: 0.674 },
};

export interface World {
  tiers: Record<string, Tier>;
  tasks: RecordedTask[];
  /** How many times the assumed dollars its tasks take. */
  scale: number;
}

/** Models stray from their tier, and the whole world from what is assumed. A hard task is hard and dear for all. */
export function worldOf(seed: number): World {
  // Negative, so that a replay with the same seed draws other numbers.
  const random = seeded(-seed - 2.5);
  const normal = randomNormal.source(random)();
  const between = (low: number, high: number): number => randomUniform.source(random)(low, high)();
  const [ease, dearness, correlation, spread] = [
    0.35 * normal(),
    0.5 * normal(),
    between(0.7, 0.9),
    between(0.1, 0.25),
  ];
  const models = TIERS.flatMap((tier) => {
    const { fewest, most, ability } = LINE_UP[tier];
    return Array.from({ length: randomInt.source(random)(fewest, most + 1)() }, (_, at) => ({
      id: `${tier}${at}`,
      tier,
      ability: ability + ease + spread * normal(),
      cost: TIER_PRIORS[tier].costUsd * Math.exp(dearness + 0.5 * normal()),
    }));
  });
  const tasks = Array.from({ length: TASKS }, (): RecordedTask => {
    const [hardness, size] = [normal(), normal()];
    return new Map(models.map(({ id, ability, cost }) => [id, {
      resolved: Number(Math.sqrt(correlation) * hardness + Math.sqrt(1 - correlation) * normal() < ability),
      cost: cost * Math.exp(0.25 * hardness + 0.35 * size + 0.35 * normal() - 0.15),
    }]));
  });
  return { tiers: Object.fromEntries(models.map(({ id, tier }) => [id, tier])), tasks, scale: Math.exp(dearness) };
}
