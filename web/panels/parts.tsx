import "./panels.css";
import { type ComponentChildren, toChildArray, type VNode } from "preact";
import { t } from "../i18n/text.ts";
import { Badge } from "../ui/chip.tsx";
import { isSure } from "../ui/dialog.tsx";
import { attempt } from "../ui/toast.tsx";

interface SectionProps {
  title: string;
  button?: ComponentChildren;
  /** Shown when there are no rows. */
  empty?: string;
  children?: ComponentChildren;
}

export function Section({ title, button, empty, children }: SectionProps): VNode {
  return (
    <section class="stack" aria-label={title}>
      <div class="row">
        <h3 class="grow">{title}</h3>
        {button}
      </div>
      <div class="panel">{toChildArray(children).length > 0 ? children : <p class="field faint">{empty}</p>}</div>
    </section>
  );
}

interface ItemProps {
  name: ComponentChildren;
  badge?: string;
  detail?: ComponentChildren;
  /** Under the row. */
  note?: ComponentChildren;
  children?: ComponentChildren;
}

export function Item({ name, badge, detail, note, children }: ItemProps): VNode {
  return (
    <div class="field listed">
      <div class="grow">
        <span class="field-label">{name} {badge && <Badge>{t(badge)}</Badge>}</span>
        {detail && <p class="faint">{detail}</p>}
      </div>
      {children && <div class="row wrap">{children}</div>}
      {note}
    </div>
  );
}

export function Toggle({ label, on, set }: { label: string; on: boolean; set(on: boolean): unknown }): VNode {
  async function change(input: HTMLInputElement): Promise<void> {
    if (!await attempt(() => set(input.checked))) input.checked = on;
  }
  return (
    <input
      type="checkbox"
      role="switch"
      class="switch"
      aria-label={label}
      checked={on}
      onChange={(event) => change(event.currentTarget)}
    />
  );
}

export async function confirmThen(question: string, body: string, yes: string, act: () => unknown): Promise<void> {
  if (await isSure(question, <p>{body}</p>, { title: yes })) await act();
}
