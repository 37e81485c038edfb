import { signal } from "@preact/signals";
import { X } from "lucide";
import { type ComponentChildren, Fragment, type VNode } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { WispError } from "../../src/protocol/errors.ts";
import { Button, type ButtonProps } from "./button.tsx";

const open = signal<{ content: VNode }[]>([]);

/** Shows what `render` returns, a `<Dialog>`, until it calls `close`. Resolves to what `close` was given. */
export function openDialog<T = void>(render: (close: (result?: T) => void) => VNode): Promise<T | undefined> {
  return new Promise((resolve) => {
    const entry = {
      content: render((result) => {
        open.value = open.value.filter((other) => other !== entry);
        resolve(result);
      }),
    };
    open.value = [...open.value, entry];
  });
}

export function Dialogs(): VNode {
  return <>{open.value.map((entry) => <Fragment key={entry}>{entry.content}</Fragment>)}</>;
}

interface DialogProps {
  title: string;
  /** `bare` has no heading and no padding. */
  shape?: "wide" | "bare";
  close(): void;
  children: ComponentChildren;
}

export function Dialog({ title, shape, close, children }: DialogProps): VNode {
  const ref = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const dialog = ref.current!;
    dialog.showModal();
    if (!dialog.querySelector("[autofocus]")) dialog.focus();
    return () => dialog.close();
  }, []);
  function closeIfOutside({ target, clientX: x, clientY: y }: MouseEvent): void {
    const { left, right, top, bottom } = ref.current!.getBoundingClientRect();
    if (target === ref.current && (x < left || x > right || y < top || y > bottom)) close();
  }
  return (
    <dialog
      ref={ref}
      class={`dialog ${shape ?? ""}`}
      aria-label={title}
      tabIndex={-1}
      onCancel={() => close()}
      onMouseDown={closeIfOutside}
    >
      {shape === "bare" ? children : (
        <div class="stack">
          <div class="row">
            <h2 class="grow">{title}</h2>
            <Button kind="quiet" icon={X} label="Close" onClick={() => close()} />
          </div>
          {children}
        </div>
      )}
    </dialog>
  );
}

/** Asks a question. Resolves to the chosen value, or to undefined if it was dismissed. The first choice has the focus. */
export function choose<T>(
  title: string,
  body: ComponentChildren,
  choices: { title: string; value: T; kind?: ButtonProps["kind"] }[],
): Promise<T | undefined> {
  return openDialog<T>((close) => (
    <Dialog title={title} close={close}>
      {body}
      <div class="row wrap dialog-buttons">
        {choices.map(({ title, value, kind }, at) => (
          <Button
            key={title}
            kind={kind}
            autofocus={at === 0}
            onClick={() => close(value)}
          >
            {title}
          </Button>
        ))}
      </div>
    </Dialog>
  ));
}

/** Asks before something is done, with the focus on Cancel. */
export async function isSure(
  title: string,
  body: ComponentChildren,
  yes: { title: string; kind?: ButtonProps["kind"] },
): Promise<boolean> {
  return !!await choose(title, body, [{ title: "Cancel", value: false }, { kind: "danger", ...yes, value: true }]);
}

/** Makes a call that the daemon may want confirmed, asks if so, and makes it again. Undefined if the user declines. */
export async function askingIfNeeded<T>(
  call: (confirm?: true) => Promise<T>,
  ask: (reason: string) => Promise<boolean | undefined>,
): Promise<T | undefined> {
  try {
    return await call();
  } catch (error) {
    if (!(error instanceof WispError) || error.code !== "unconfirmed") throw error;
    return await ask(error.message) ? await call(true) : undefined;
  }
}
