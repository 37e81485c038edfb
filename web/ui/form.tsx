import type { ComponentChildren, VNode } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { Button } from "./button.tsx";
import { choose, Dialog } from "./dialog.tsx";
import { Note } from "./states.tsx";
import { explain } from "./toast.tsx";

type Values = Record<string, string>;

interface Submission {
  isBusy?: boolean;
  error?: unknown;
  /** Does nothing while the last one is under way. */
  run(act: () => unknown): Promise<void>;
}

/** For a form that shows its own failure, and so keeps what was typed. */
export function useSubmission(): Submission {
  const [state, setState] = useState<Omit<Submission, "run">>({});
  async function run(act: () => unknown): Promise<void> {
    if (state.isBusy) return;
    setState({ isBusy: true });
    try {
      await act();
      setState({});
    } catch (error) {
      setState({ error });
    }
  }
  return { ...state, run };
}

export function Failure({ error }: { error: unknown }): VNode | null {
  const ref = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => void ref.current?.scrollIntoView({ block: "nearest" }), [error]);
  if (!error) return null;
  return (
    <div ref={ref} role="alert">
      <Note tone="danger">
        <p class="verbatim">{explain(error)}</p>
      </Note>
    </div>
  );
}

/** Each named control's value. */
export function valuesOf(form: HTMLFormElement): Values {
  return Object.fromEntries(new FormData(form)) as Values;
}

export function filledIn(values: Values): Values {
  return Object.fromEntries(Object.entries(values).filter(([, value]) => value));
}

interface FormProps {
  /** The label of the button that submits. */
  verb: string;
  /** If this throws, the form says why. */
  submit(values: Values): unknown;
  /** Other buttons. What they pass to `run` waits and fails as `submit` does. */
  buttons?(run: (act: (values: Values) => unknown) => unknown): ComponentChildren;
  children: ComponentChildren;
}

export function Form({ verb, submit, buttons, children }: FormProps): VNode {
  const form = useRef<HTMLFormElement>(null);
  const { isBusy, error, run } = useSubmission();
  const runWithValues = (act: (values: Values) => unknown): unknown => run(() => act(valuesOf(form.current!)));
  function onSubmit(event: SubmitEvent): void {
    event.preventDefault();
    runWithValues(submit);
  }
  return (
    <form ref={form} class="stack stacked-fields" aria-busy={isBusy} onSubmit={onSubmit}>
      {children}
      <Failure error={error} />
      <div class="row dialog-buttons">
        {buttons?.(runWithValues)}
        <Button kind="primary" type="submit" disabled={isBusy}>{verb}</Button>
      </div>
    </form>
  );
}

interface FormDialogProps extends Omit<FormProps, "buttons"> {
  title: string;
  /** For a long form. Once it has been typed in, closing it asks first. */
  wide?: boolean;
  /** If this throws, the dialog stays open and says why. If it gives undefined, the user has backed out of it. */
  submit(values: Values): Promise<unknown>;
  close(): void;
}

/** A dialog whose fields are saved together. */
export function FormDialog({ title, verb, wide, submit, close, children }: FormDialogProps): VNode {
  const [isTouched, setTouched] = useState(false);
  async function leave(): Promise<void> {
    const choices = [{ title: "Keep editing", value: false }, {
      title: "Discard",
      value: true,
      kind: "danger" as const,
    }];
    if (!wide || !isTouched || await choose("Discard your changes?", null, choices)) close();
  }
  function onKeyDown(event: KeyboardEvent): void {
    if (event.key !== "Escape" || event.isComposing) return;
    // Or the browser would close the dialog itself, whatever the answer.
    event.preventDefault();
    leave();
  }
  return (
    <div onKeyDown={onKeyDown} onInput={() => setTouched(true)}>
      <Dialog title={title} shape={wide ? "wide" : undefined} close={leave}>
        <Form
          verb={verb}
          submit={async (values) => await submit(values) !== undefined && close()}
          buttons={() => <Button onClick={leave}>Cancel</Button>}
        >
          {children}
        </Form>
      </Dialog>
    </div>
  );
}
