/** `deno task bench router [--data FILE [--seeds N] | --simulate] [--json]`. With neither it only times a pick. */
import { resolve } from "node:path";
import { parseArgs } from "node:util";
import type { Goal } from "../../src/protocol/auto.ts";
import { messageOf } from "../../src/protocol/errors.ts";
import { PRICES } from "../../src/router/assumptions.ts";
import { parseOutcomes } from "./router_data.ts";
import { mean, OPTIONS, type RecordedTask, replay, type Result, seeded } from "./router_replay.ts";
import { timePicks } from "./router_speed.ts";
import { worldOf } from "./router_worlds.ts";

const GOALS: Goal[] = ["cheap", "balanced", "best"];
const RESAMPLES = 2000;
const WORLDS = 1500;
const HEADLINE_MISS_RATE = 0.3;
const MISS_RATES = [HEADLINE_MISS_RATE, 0, 0.7];
const [BASELINE] = Object.keys(OPTIONS);

export async function benchRouter(args: string[]): Promise<number> {
  try {
    const { values } = parseArgs({
      args,
      options: {
        data: { type: "string" },
        seeds: { type: "string", default: "200" },
        simulate: { type: "boolean" },
        json: { type: "boolean" },
      },
    });
    if (values.simulate && values.data) throw new Error("Give --data or --simulate, not both");
    const seeds = Number(values.seeds);
    if (!Number.isInteger(seeds) || seeds < 1) throw new Error("--seeds takes a whole number above 0");
    // `deno task` moves to the repo's root.
    const path = values.data && resolve(Deno.env.get("INIT_CWD") ?? ".", values.data);
    const tasks = path ? parseOutcomes(await Deno.readTextFile(path)) : undefined;
    if (values.simulate) console.log(JSON.stringify(simulated(), null, values.json ? 0 : 2));
    else if (values.json) console.log(JSON.stringify(tasks ? headline(tasks, seeds) : timePicks("cheap")));
    else printReport(tasks, seeds);
    return 0;
  } catch (error) {
    console.error(messageOf(error));
    return 2;
  }
}

function headline(tasks: RecordedTask[], seeds: number): Record<string, Result> {
  return Object.fromEntries(GOALS.map((goal) => [goal, mean(overSeeds(tasks, goal, HEADLINE_MISS_RATE, seeds))]));
}

/** The worlds take the miss rates in turn. `worth` is what the goal maximises: points, less its price on the dollars. */
function simulated(): Record<string, Result & { worth: number }> {
  const runs = Array.from({ length: WORLDS }, (_, seed) => {
    const { tasks, tiers, scale } = worldOf(seed);
    return GOALS.map((goal) => {
      const result = mean(replay(tasks, { goal, missRate: MISS_RATES[seed % MISS_RATES.length], seed, tiers }));
      return { ...result, worth: 100 * (result.resolved - PRICES[goal].perUsd * result.cost / Math.max(1, scale)) };
    });
  });
  return Object.fromEntries(GOALS.map((goal, at) => {
    const own = runs.map((run) => run[at]);
    return [goal, { ...mean(own), worth: own.reduce((total, { worth }) => total + worth, 0) / WORLDS }];
  }));
}

/** Each task's mean result. */
function overSeeds(tasks: RecordedTask[], goal: Goal, missRate: number, seeds: number): Result[] {
  const runs = Array.from({ length: seeds }, (_, seed) => replay(tasks, { goal, missRate, seed }));
  return tasks.map((_, at) => mean(runs.map((run) => run[at])));
}

function printReport(tasks: RecordedTask[] | undefined, seeds: number): void {
  if (tasks) {
    const alone = (model: string): Result[] => tasks.map((task) => task.get(model)!);
    console.log(`${tasks.length} tasks, ${seeds} seeds. Against ${BASELINE}, with 95% intervals over tasks.\n`);
    console.log("| Policy | Resolved | $ a task | Points | Cost |\n|---|---|---|---|---|");
    for (const missRate of MISS_RATES) {
      for (const goal of GOALS) {
        console.log(
          row(`${goal}, ${missRate * 100}% misses`, overSeeds(tasks, goal, missRate, seeds), alone(BASELINE)),
        );
      }
    }
    for (const model of Object.keys(OPTIONS)) console.log(row(`${model} alone`, alone(model), alone(BASELINE)));
  }
  const { options, outcomes, medianMs, p99Ms } = timePicks("cheap");
  const times = `median ${medianMs.toFixed(3)} ms, 99th percentile ${p99Ms.toFixed(3)} ms`;
  console.log(`\nA pick among ${options} options with ${outcomes} outcomes: ${times}`);
}

/** The intervals come from a paired bootstrap: which tasks were drawn matters far more than the seed does. */
function row(name: string, results: Result[], baseline: Result[]): string {
  const against = (indices: number[]): Result => {
    const [ours, theirs] = [results, baseline].map((all) => mean(indices.map((at) => all[at])));
    return { resolved: 100 * (ours.resolved - theirs.resolved), cost: ours.cost / theirs.cost };
  };
  const random = seeded(0);
  const resample = (): number[] => results.map(() => Math.floor(random() * results.length));
  const resampled = Array.from({ length: RESAMPLES }, () => against(resample()));
  const withInterval = (of: keyof Result, text: (value: number) => string): string => {
    const sorted = resampled.map((each) => each[of]).sort((a, b) => a - b);
    const [low, high] = [0.025, 0.975].map((share) => text(sorted[Math.round(RESAMPLES * share)]));
    return `${text(against([...results.keys()])[of])} (${low} to ${high})`;
  };
  const { resolved, cost } = mean(results);
  const points = withInterval("resolved", (value) => (value > 0 ? "+" : "") + value.toFixed(1));
  const ratio = withInterval("cost", (value) => `${value.toFixed(2)}×`);
  return `| ${name} | ${(100 * resolved).toFixed(1)}% | ${cost.toFixed(2)} | ${points} | ${ratio} |`;
}
