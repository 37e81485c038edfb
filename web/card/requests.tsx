import { Check, MessageCircleQuestion, ShieldQuestion } from "lucide";
import type { VNode } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";
import { type PendingRequest, RETRY_NOTE } from "../../src/protocol/session.ts";
import type { SessionProps } from "../feature.ts";
import { Markdown } from "../markdown/markdown.tsx";
import { draftOf, edit } from "../prompt/draft.ts";
import { isForPage } from "../shell/feature.ts";
import { KeyOf } from "../slots.tsx";
import { Button } from "../ui/button.tsx";
import { Icon } from "../ui/icon.tsx";
import { isComposing, Keys, shortcutOf } from "../ui/keys.tsx";
import { attempt } from "../ui/toast.tsx";
import { answer } from "./feature.ts";

interface RequestProps<Kind> extends SessionProps {
  request: Extract<PendingRequest, { kind: Kind }>;
  /** The keyboard answers the first request. */
  hasKeys: boolean;
}

const WISHES = { shell: "run a command", edit: "change a file", read: "read a file", fetch: "fetch a page" };

export function Requests({ session }: SessionProps): VNode {
  return (
    <>
      {session.requests.map((request, at) =>
        request.kind === "approval"
          ? <Approval key={request.id} session={session} request={request} hasKeys={at === 0} />
          : <Questions key={request.id} session={session} request={request} hasKeys={at === 0} />
      )}
    </>
  );
}

/** A line of text that survives a reload, and what to do with it on Enter. */
function useAnswerField(
  owner: string,
): { text: string; clear(): void; field(label: string, onEnter: () => unknown): VNode } {
  const draft = draftOf(owner);
  const { text } = draft.value;
  return {
    text: text.trim(),
    clear: () => edit(draft, { text: "" }),
    field: (label, onEnter) => (
      <input
        class="input grow"
        aria-label={label}
        placeholder={`${label}…`}
        value={text}
        onInput={(event) => edit(draft, { text: event.currentTarget.value })}
        onKeyDown={(event) => event.key === "Enter" && !isComposing(event) && attempt(onEnter)}
      />
    ),
  };
}

function Approval({ session, request, hasKeys }: RequestProps<"approval">): VNode {
  const { action: { kind, tool, subject, detail }, rule, retry, byWisp } = request;
  const wish = kind === "other" ? `use ${tool}` : WISHES[kind];
  const reason = useAnswerField(`${session.id}.${request.id}`);
  async function deny(): Promise<void> {
    await answer(session, request, { kind: "deny", message: reason.text || undefined });
    reason.clear();
  }
  return (
    <section class="request stack" data-tone="warning" aria-label="Approval">
      <h3 class="row">
        <Icon of={ShieldQuestion} class="toned" />
        {byWisp
          ? `wisp asks to ${wish}`
          : retry
          ? `The agent was not allowed to ${wish}`
          : `The agent wants to ${wish}`}
      </h3>
      <pre class="request-subject verbatim">{subject}</pre>
      {detail && (kind === "edit"
        ? <pre class="request-subject output" tabIndex={0}>{detail}</pre>
        : <p class="block-note verbatim">{detail}</p>)}
      <div class="row wrap">
        <Button kind="primary" onClick={() => answer(session, request, { kind: "allow" })}>
          {retry ? "Allow & retry" : "Allow"}
          {hasKeys && <KeyOf action="Allow" />}
        </Button>
        {rule && (
          <Button onClick={() => answer(session, request, { kind: "allow", always: true })}>
            Always{hasKeys && <KeyOf action="Always allow" />}
          </Button>
        )}
        <Button onClick={deny}>Deny{hasKeys && <KeyOf action="Deny" />}</Button>
        {reason.field("Deny, and say what to do instead", () => reason.text && deny())}
      </div>
      {rule && (
        <p class="faint">
          Always allows <code>{rule}</code> in {session.project?.name ?? "this session"} from now on.
        </p>
      )}
      {retry && <p class="block-note">{RETRY_NOTE}</p>}
    </section>
  );
}

/** One question at a time. The answers go together, after the last. */
function Questions({ session, request, hasKeys }: RequestProps<"question">): VNode {
  const [given, setGiven] = useState<string[]>([]);
  const [ticked, setTicked] = useState<string[]>([]);
  const own = useAnswerField(`${session.id}.${request.id}.${given.length}`);
  const { questions } = request;
  const { text, choices, multiple } = questions[given.length];
  const isLast = given.length === questions.length - 1;

  async function give(reply: string): Promise<void> {
    if (!reply) return;
    if (isLast) await answer(session, request, { kind: "answers", answers: [...given, reply] });
    else setGiven([...given, reply]);
    setTicked([]);
    own.clear();
  }
  const submit = (): Promise<void> => give([...ticked, own.text].filter(Boolean).join(", "));

  function choose(choice: string): void {
    if (!multiple) attempt(() => give(choice));
    else setTicked(choices.filter((other) => ticked.includes(other) !== (other === choice)));
  }

  useLayoutEffect(() => {
    if (!hasKeys) return;
    function onKey(event: KeyboardEvent): void {
      if (!isForPage(event) || event.repeat) return;
      const choice = choices[Number(shortcutOf(event)) - 1];
      if (choice !== undefined) choose(choice);
      else if (event.key === "Enter" && ticked.length > 0 && !(event.target as Element).closest("button, a")) {
        attempt(submit);
      }
    }
    addEventListener("keydown", onKey);
    return () => removeEventListener("keydown", onKey);
  });

  return (
    <section class="request stack" data-tone="warning" aria-label="Question">
      <div class="request-question">
        <Icon of={MessageCircleQuestion} class="toned" />
        <Markdown class="grow" text={text} />
        {questions.length > 1 && <span class="faint">{given.length + 1} of {questions.length}</span>}
      </div>
      {choices.length > 0 && (
        <div class="choices">
          {choices.map((choice, at) => (
            <button
              key={at}
              type="button"
              class="choice row"
              aria-pressed={multiple ? ticked.includes(choice) : undefined}
              onClick={() => choose(choice)}
            >
              {hasKeys && at < 9 && <Keys of={`${at + 1}`} />}
              <span class="grow">{choice}</span>
              {ticked.includes(choice) && <Icon of={Check} />}
            </button>
          ))}
        </div>
      )}
      <div class="row">
        {given.length > 0 && <Button onClick={() => setGiven(given.slice(0, -1))}>Previous</Button>}
        {own.field(
          multiple ? "Choose any, or write your own" : choices.length ? "Or write your own" : "Your answer",
          submit,
        )}
        <Button kind="primary" disabled={!own.text && ticked.length === 0} onClick={submit}>
          {isLast ? "Answer" : "Next"}
        </Button>
      </div>
    </section>
  );
}
