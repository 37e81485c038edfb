import { signal } from "@preact/signals";
import { CircleAlert, X } from "lucide";
import type { VNode } from "preact";
import { messageOf, WispError } from "../../src/protocol/errors.ts";
import { translated } from "../i18n/text.ts";
import { Icon } from "./icon.tsx";

interface Toast {
  text: string;
  failed?: boolean;
  action?: { title: string; run(): unknown };
}

export const TOAST_MS = 7000;
export const toasts = signal<Toast[]>([]);

export function toast(text: string, options: Omit<Toast, "text"> = {}): void {
  const item = { text, ...options };
  toasts.value = [...toasts.value.filter((other) => other.action || other.text !== text).slice(-3), item];
  setTimeout(() => dismiss(item), item.failed ? 2 * TOAST_MS : TOAST_MS);
}

function dismiss(item: Toast): void {
  toasts.value = toasts.value.filter((other) => other !== item);
}

export function takeUp(item: Toast): void {
  dismiss(item);
  attempt(() => item.action?.run());
}

export function explain(error: unknown): string {
  const hint = error instanceof WispError && error.hint;
  return hint ? `${messageOf(error).replace(/\.$/, "")}. ${hint}` : translated(messageOf(error));
}

/** Runs something that the user asked for, and says whether it worked. A failure becomes a toast. */
export async function attempt(act: () => unknown): Promise<boolean> {
  try {
    await act();
    return true;
  } catch (error) {
    toast(explain(error), { failed: true });
    return false;
  }
}

export function Toasts(): VNode {
  return (
    <div class="toasts" role="status">
      {toasts.value.map((item) => (
        <div key={item} class="toast row" data-tone="danger">
          {item.failed && <Icon of={CircleAlert} class="toned" />}
          <span class="grow">{item.text}</span>
          {item.action && <button type="button" class="button" onClick={() => takeUp(item)}>{item.action.title}
          </button>}
          <button type="button" class="button quiet icon-only" aria-label="Dismiss" onClick={() => dismiss(item)}>
            <Icon of={X} size={14} />
          </button>
        </div>
      ))}
    </div>
  );
}
