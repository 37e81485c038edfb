import "./recipes.css";
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { askingIfNeeded, isSure } from "../ui/dialog.tsx";

/** For a call that the daemon may want accepted first. Undefined if the user then declines. */
export function accepting<T>(call: (confirm?: true) => Promise<T>): Promise<T | undefined> {
  return askingIfNeeded(
    call,
    (reason) => isSure("Go ahead?", <p class="verbatim">{reason}</p>, { title: "Accept", kind: "primary" }),
  );
}

interface EntryProps {
  label: string;
  value: string | undefined;
  onChange(value: string): void;
  hint?: string;
  placeholder?: string;
  required?: boolean;
  autofocus?: boolean;
  /** Makes it a text of several lines. */
  rows?: number;
  /** Makes it a choice: each value with its name. */
  options?: string[][];
  /** Offered, but any text will do. */
  suggestions?: string[];
  type?: "number";
}

/** A control under its label. Put several in a `form-grid`. */
export function Entry({ label, value = "", onChange, hint, options, suggestions, ...rest }: EntryProps): VNode {
  const onInput = (event: Event): void => onChange((event.currentTarget as HTMLInputElement).value);
  const props = { class: "input", "aria-label": label, value, onInput, ...rest };
  const list = suggestions && `suggest-${label.replace(/\W/g, "-")}`;
  // What was chosen earlier may have gone since, and must still show.
  const choices = options?.some(([each]) => each === value) ? options : options && [...options, [value, value]];
  return (
    <label class="form-entry">
      <span class="field-label">{label}</span>
      {choices
        ? <select {...props}>{choices.map(([each, name]) => <option key={each} value={each}>{name}</option>)}</select>
        : rest.rows
        ? <textarea {...props} />
        : <input {...props} type={rest.type as "text"} list={list} autocomplete="off" />}
      {list && <datalist id={list}>{suggestions.map((each) => <option key={each} value={each} />)}</datalist>}
      {hint && <span class="faint">{hint}</span>}
    </label>
  );
}

/** A draft, and a way to change some of it. */
export function useDraft<T extends object>(initial: T): [T, (change: Partial<T>) => void] {
  const [draft, setDraft] = useState(initial);
  return [draft, (change) => setDraft((now) => ({ ...now, ...change }))];
}
