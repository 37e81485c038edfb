import "./auto.css";
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { explainPick } from "../../src/client/auto.ts";
import { type Goal, GOALS } from "../../src/protocol/auto.ts";
import { STANDING_COLUMNS, standingCells, VALUE_NOTE } from "../../src/protocol/auto_table.ts";
import { t } from "../i18n/text.ts";
import { Table } from "../markdown/markdown.tsx";
import { draftOf } from "../prompt/draft.ts";
import { Pane } from "../shell/pane.tsx";
import { api } from "../state/api.ts";
import { useLoad } from "../state/load.ts";
import { Chip } from "../ui/chip.tsx";
import { Note, Pending } from "../ui/states.tsx";

export function ExplainView(): VNode {
  const [prompt, setPrompt] = useState(draftOf("launcher").peek().text);
  const [goal, setGoal] = useState<Goal>();
  const loaded = useLoad(
    () => explainPick(api, { prompt: prompt.trim() || "Add a feature", goal }),
    [prompt, goal],
    "settings",
  );
  const { value } = loaded;
  return (
    <Pane title="What would Auto pick?">
      <input
        class="input auto-prompt"
        aria-label="A task"
        placeholder="Describe a task. Nothing is launched."
        value={prompt}
        onInput={(event) => setPrompt(event.currentTarget.value)}
      />
      <div class="row">
        {GOALS.map((each) => (
          <Chip key={each} pressed={each === (goal ?? value?.goal)} onClick={() => setGoal(each)}>{t(each)}</Chip>
        ))}
      </div>
      {!value ? <Pending {...loaded} /> : (
        <>
          <Note tone={value.pick ? "info" : "warning"} title={value.pick}>{value.why}</Note>
          <div class="auto-table">
            <Table
              columns={STANDING_COLUMNS}
              rows={value.candidates.map((each) => standingCells(each).map((cell, at) => at ? t(cell) : cell))}
            />
          </div>
          <p class="faint">{VALUE_NOTE}</p>
          <p class="faint">
            Figures with no tasks behind them are assumptions by tier. A launch samples among those in the draw; an
            important one takes the first.
          </p>
        </>
      )}
    </Pane>
  );
}
