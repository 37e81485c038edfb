import "./preferences.css";
import { RotateCcw, X } from "lucide";
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { Action } from "../feature.ts";
import { SHORTCUT_GROUPS } from "../palette/shortcuts.tsx";
import { Pane } from "../shell/pane.tsx";
import { slot } from "../slots.tsx";
import { bindings, idOf, withBinding } from "../state/shortcuts.ts";
import { Button } from "../ui/button.tsx";
import { isSure } from "../ui/dialog.tsx";
import { isComposing, Keys, nameOfKeys, shortcutOf } from "../ui/keys.tsx";
import { attempt, toast } from "../ui/toast.tsx";
import { rebind, refusalOf, rivalsOf } from "./rebinding.ts";

const NOT_YET_A_SHORTCUT = /^(Shift|Control|Alt|AltGraph|Meta|CapsLock|Dead|Unidentified)$/;

async function give(action: Action, keys: string[]): Promise<void> {
  const actions = slot("actions");
  const rivals = rivalsOf(action, keys, { actions, bindings: bindings.value });
  if (rivals.length > 0) {
    const taken = keys.filter((key) => rivals.some((rival) => withBinding(rival).keys!.includes(key)));
    const names = rivals.map(({ title }) => `“${title}”`).join(", ");
    const body = <p>It is the key for {names}. Give it to “{action.title}” instead?</p>;
    if (!await isSure(`${taken.map(nameOfKeys).join(", ")} is in use`, body, { title: "Reassign", kind: "primary" })) {
      return;
    }
  }
  bindings.value = rebind(action, keys, { actions, bindings: bindings.value });
}

function resetAll(): void {
  const before = bindings.value;
  bindings.value = {};
  toast("Every shortcut is back to its default", { action: { title: "Undo", run: () => bindings.value = before } });
}

function Row({ action }: { action: Action }): VNode {
  const [isListening, setListening] = useState(false);
  const [refusal, setRefusal] = useState<string | undefined>(undefined);
  const { title, keys } = withBinding(action);

  function listen(isOn: boolean): void {
    setListening(isOn);
    setRefusal(undefined);
  }

  function onKeyDown(event: KeyboardEvent): void {
    if (!isListening || isComposing(event) || NOT_YET_A_SHORTCUT.test(event.key)) return;
    const key = shortcutOf(event);
    if (key === "tab") return;
    event.preventDefault();
    // The Enter that began the listening may still be held down.
    if (event.repeat) return;
    if (key === "escape") return listen(false);
    const reason = refusalOf(action, key);
    if (reason) return setRefusal(reason);
    listen(false);
    attempt(() => give(action, [key]));
  }

  const shown = keys?.map((key) => <Keys key={key} of={key} spoken />) ?? <span class="faint">Add a key</span>;
  return (
    <div class="field binding" role="group" aria-label={title}>
      <span class="grow">
        {title}
        {refusal && <p class="toned" data-tone="danger" role="alert">{refusal}</p>}
      </span>
      {idOf(action) in bindings.value && (
        <Button
          kind="quiet"
          icon={RotateCcw}
          label="Reset"
          onClick={() => give(action, action.keys ?? [])}
        />
      )}
      {keys && <Button kind="quiet" icon={X} label="Remove the key" onClick={() => give(action, [])} />}
      <Button
        class="binding-keys"
        title="Change the key"
        aria-pressed={isListening}
        onClick={({ currentTarget }) => {
          // Safari does not focus a button that is clicked.
          (currentTarget as HTMLElement).focus();
          listen(!isListening);
        }}
        onKeyDown={onKeyDown}
        onBlur={() => listen(false)}
      >
        {isListening ? "Press a key…" : shown}
      </Button>
    </div>
  );
}

export function ShortcutsView(): VNode {
  const [filter, setFilter] = useState("");
  const wanted = filter.trim().toLowerCase();
  const actions = slot("actions")
    .filter((action, at, all) => all.findIndex((other) => idOf(other) === idOf(action)) === at)
    .filter((action) => `${action.title} ${idOf(action)}`.toLowerCase().includes(wanted))
    .sort((a, b) => Number(!!b.keys) - Number(!!a.keys));
  const reset = <Button disabled={Object.keys(bindings.value).length === 0} onClick={resetAll}>Reset all</Button>;
  return (
    <Pane title="Keyboard shortcuts" back="/settings" buttons={reset}>
      <p class="faint">Click a key, then press the new one. Esc leaves it as it is.</p>
      <input
        class="input"
        type="search"
        aria-label="Filter the actions"
        placeholder="Filter the actions"
        value={filter}
        onInput={(event) => setFilter(event.currentTarget.value)}
      />
      {SHORTCUT_GROUPS.map(({ on, title }) => {
        const listed = actions.filter((action) => action.on === on);
        return listed.length > 0 && (
          <section key={on} class="stack" aria-label={title}>
            <h3>{title}</h3>
            <div class="panel">{listed.map((action) => <Row key={idOf(action)} action={action} />)}</div>
          </section>
        );
      })}
      {actions.length === 0 && <p class="empty">Nothing matches.</p>}
    </Pane>
  );
}
