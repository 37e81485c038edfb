import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { setBudget } from "../../src/client/usage.ts";
import type { Session } from "../../src/protocol/session.ts";
import { NumberSetting } from "../settings/number.tsx";
import { api } from "../state/api.ts";
import { installedHarnesses, saveSettings, settings } from "../state/catalog.ts";
import { applied } from "../state/sessions.ts";
import { Button } from "../ui/button.tsx";
import { Dialog, openDialog } from "../ui/dialog.tsx";
import { TextField } from "../ui/field.tsx";

/** Null is no cap, and undefined is no change. */
export function askBudget(title: string, usd?: number): Promise<number | null | undefined> {
  return openDialog<number | null>((close) => <BudgetDialog title={title} usd={usd} close={close} />);
}

export async function changeBudget({ id, maxBudgetUsd }: Session): Promise<void> {
  const usd = await askBudget("Budget for this session", maxBudgetUsd);
  if (usd !== undefined) await applied(setBudget(api, id, usd));
}

function BudgetDialog({ title, usd, close }: { title: string; usd?: number; close(usd?: number | null): void }): VNode {
  const [text, setText] = useState(`${usd ?? ""}`);
  function submit(event: Event): void {
    event.preventDefault();
    close(text ? Number(text) : null);
  }
  return (
    <Dialog title={title} close={() => close()}>
      <form class="stack" onSubmit={submit}>
        <p class="faint">The agent stops once it has cost this many dollars, and its work is kept.</p>
        <input
          class="input"
          type="number"
          min="0.01"
          step="0.01"
          aria-label="Dollars"
          placeholder="No cap"
          autofocus
          value={text}
          onInput={(event) => setText(event.currentTarget.value)}
        />
        <div class="row dialog-buttons">
          <Button onClick={() => close()}>Cancel</Button>
          <Button kind="primary" type="submit">Save</Button>
        </div>
      </form>
    </Dialog>
  );
}

export function SpendingSettings(): VNode {
  const { prices } = settings.value!;
  function savePrice(agent: string, text: string): Promise<void> {
    const { [agent]: _old, ...others } = prices;
    if (!text.trim()) return saveSettings({ prices: others });
    const [input, output, cached] = text.trim().split(/[\s/]+/).map(Number);
    if (!(input >= 0 && output >= 0)) throw new Error("Give two or three prices, such as 1.25 / 10 / 0.125");
    return saveSettings({ prices: { ...others, [agent]: { input, output, cached } } });
  }
  return (
    <div class="panel">
      <NumberSetting
        name="dailyBudgetUsd"
        label="Daily budget"
        hint="Dollars. Once a day has cost this much, agents stop and none starts."
        placeholder="No cap"
      />
      {installedHarnesses().filter(({ capabilities }) => !capabilities.cost).map(({ id, name }) => (
        <TextField
          key={id}
          label={`Prices for ${name}`}
          hint="It reports no cost. For an estimate, give dollars per million tokens: input / output / cached input."
          placeholder="Unknown"
          value={[prices[id]?.input, prices[id]?.output, prices[id]?.cached].filter((usd) => usd !== undefined).join(
            " / ",
          )}
          onChange={(text) => savePrice(id, text)}
        />
      ))}
    </div>
  );
}
