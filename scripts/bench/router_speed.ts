import { type Goal, TIERS } from "../../src/protocol/auto.ts";
import { modelsOf } from "../../src/router/candidates.ts";
import { classify } from "../../src/router/classify.ts";
import { Evidence } from "../../src/router/evidence.ts";
import { route } from "../../src/router/route.ts";
import { seeded } from "./router_replay.ts";

const OPTIONS = 200;
const OUTCOMES = 10_000;
const PICKS = 2000;
const PROMPTS = ["Fix the crash on saving", "Add an export command", "Rename the store", "Update the README"];

/** How long classifying a prompt and picking take. Under Cheap every one of the options is rated. */
export function timePicks(goal: Goal): { options: number; outcomes: number; medianMs: number; p99Ms: number } {
  const random = seeded(1);
  const any = <T>(items: readonly T[]): T => items[Math.floor(random() * items.length)];
  const ids = Array.from({ length: OPTIONS }, (_, at) => `model${at}`);
  const listed = ids.map((id) => ({ id, name: id, isDefault: false, efforts: [] }));
  const models = modelsOf([{ agent: "any", models: listed }], Object.fromEntries(ids.map((id) => [id, any(TIERS)])));
  const evidence = new Evidence();
  for (let at = 0; at < OUTCOMES; at++) {
    const how = { success: Number(random() < 0.7), weight: 1, costUsd: random(), minutes: 10 * random() };
    const what = { candidate: any(models).candidates[0], kind: classify(any(PROMPTS)), handedOver: false };
    evidence.set(String(at), { ...how, ...what, at });
  }
  const situation = { models, evidence, limitedUntil: new Map(), handsOver: true, now: OUTCOMES, random };
  const times = Array.from({ length: PICKS }, () => {
    const startedAt = performance.now();
    route({ goal, kind: classify(any(PROMPTS)) }, situation);
    return performance.now() - startedAt;
  }).sort((a, b) => a - b);
  return { options: OPTIONS, outcomes: OUTCOMES, medianMs: times[PICKS / 2], p99Ms: times[PICKS * 0.99] };
}
