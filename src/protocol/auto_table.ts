import type { Standing } from "./auto.ts";
import { dollars, percent } from "./usage.ts";

export const STANDING_COLUMNS = ["Candidate", "Tier", "Success", "Cost", "Minutes", "Value", "Based on", "Standing"];

export const VALUE_NOTE =
  "Value is success less the goal's price on cost and minutes. It counts the hand-overs that a failure would bring.";

/** Every figure is marked as an estimate, and says whether anything but an assumption is behind it. */
export function standingCells(standing: Standing): string[] {
  const { key, tier, success, costUsd, minutes, value, tasks, pricedTasks, out } = standing;
  return [
    key,
    tier,
    `~${percent(success)}`,
    `~${dollars(costUsd)}${tasks > 0 && pricedTasks === 0 ? " assumed" : ""}`,
    `~${minutes.toFixed(1)}`,
    value.toFixed(2),
    tasks > 0 ? `${tasks} task${tasks === 1 ? "" : "s"}` : "assumption",
    out ?? "in the draw",
  ];
}
