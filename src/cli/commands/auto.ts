import { autoOverview, explainPick, resetAuto } from "../../client/auto.ts";
import type { AutoOverview, Explanation } from "../../protocol/auto.ts";
import { STANDING_COLUMNS, standingCells, VALUE_NOTE } from "../../protocol/auto_table.ts";
import { defineCommand, usageError } from "../command.ts";
import { promptFrom, shellEnv } from "../input.ts";
import { aligned, joined, oneLine, upcoming } from "../render/layout.ts";
import { bold, dim, green, yellow } from "../terminal.ts";

export default defineCommand({
  summary: "Show what Auto picks from, or explain its pick for a prompt",
  usage: "[explain|refresh|reset] [PROMPT...]",
  details:
    "explain launches nothing. refresh asks each harness for its models again. reset forgets all that was learned.",
  options: { model: { value: "balanced|best|cheap", help: "The goal to explain" } },
  async run({ api, args: [action, ...words], flags, output }): Promise<void> {
    if (action === "explain") {
      const request = { prompt: await promptFrom(words), goal: flags.model, cwd: Deno.cwd(), env: shellEnv() };
      return output(await explainPick(api, request), explanationText);
    }
    if (words.length > 0 || flags.model || ![undefined, "refresh", "reset"].includes(action)) {
      throw usageError("Unexpected arguments", 'Use wisp auto explain "prompt". To launch a task, put it in quotes.');
    }
    if (action === "reset") return output(await resetAuto(api), () => "Auto has forgotten every outcome and limit.");
    output(await autoOverview(api, { refresh: action ? true : undefined }), overviewText);
  },
});

function explanationText({ goal, kind, candidates, pick, why }: Explanation): string {
  const rows = candidates.map((each) => [each.key === pick ? green("▸") : " ", ...standingCells(each).map(oneLine)]);
  const header = [" ", ...STANDING_COLUMNS].map(bold);
  const drawn = candidates.filter(({ out }) => !out).length;
  return joined([
    `${bold("Goal")} ${goal}  ${bold("Kind")} ${kind}`,
    rows.length > 0 && aligned([header, ...rows]).join("\n"),
    joined([
      oneLine(why),
      rows.length > 0 && dim(VALUE_NOTE),
      drawn > 1 && dim("A launch samples among those in the draw. With --important it takes this one."),
    ]),
  ], "\n\n");
}

function overviewText({ models, resting }: AutoOverview): string {
  if (models.length === 0) return "No harness is installed. See wisp doctor.";
  const rows = models.map(({ agent, family, tier, levels, tasks, excluded }) => {
    return [
      oneLine(`${agent}:${family}`),
      tier,
      String(tasks),
      oneLine(levels.join(" ")),
      excluded ? dim("excluded") : "",
    ];
  });
  const rests = resting.map(({ agent, cause, until }) =>
    yellow(`${agent} ${cause === "limit" ? "is at its limit" : "is not signed in"}, and rests until ${upcoming(until)}`)
  );
  return joined([aligned([["Model", "Tier", "Tasks", "Levels"].map(bold), ...rows]).join("\n"), joined(rests)], "\n\n");
}
