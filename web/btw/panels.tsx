import { MessageCircleQuestionMark, MessagesSquare, X } from "lucide";
import type { VNode } from "preact";
import { useEffect, useRef } from "preact/hooks";
import { btw, dismissSideQuestion, sideQuestions } from "../../src/client/btw.ts";
import type { SideQuestion, SideRequest, SideSource } from "../../src/protocol/btw.ts";
import type { Session } from "../../src/protocol/session.ts";
import type { SessionProps, TurnProps } from "../feature.ts";
import { translated } from "../i18n/text.ts";
import { Markdown } from "../markdown/markdown.tsx";
import { AttachedFile } from "../presentation/attachment.tsx";
import { api } from "../state/api.ts";
import { type Loaded, useLoad } from "../state/load.ts";
import { openSession } from "../state/route.ts";
import { Button, CopyButton } from "../ui/button.tsx";
import { askingIfNeeded, choose } from "../ui/dialog.tsx";
import { dollars } from "../ui/format.ts";
import { Icon } from "../ui/icon.tsx";
import { Note, Pending } from "../ui/states.tsx";
import { toast } from "../ui/toast.tsx";
import "./btw.css";

const SOURCES: Record<SideSource, string> = {
  native: "From the conversation",
  fork: "From a copy of the conversation",
  digest: "From a digest of the session",
  recent: "From recent messages",
};

/** Sends a `/btw` message. What it means is for the daemon to say. */
export async function sendAside(session: Session, request: SideRequest): Promise<void> {
  const outcome = await askingIfNeeded(
    (confirm) => btw(api, session.id, { ...request, confirm }),
    (reason) =>
      choose("Merge the side thread?", <p>{translated(reason)}, so what was said there may be out of date.</p>, [
        { title: "Merge anyway", value: true, kind: "primary" },
        { title: "Keep it open", value: false },
      ]),
  );
  if (!outcome) return;
  if (outcome.did !== "asked" && outcome.did !== "opened") return toast(translated(outcome.message));
  openSession(session.id);
  document.getElementById("composer")?.focus();
}

function useQuestions({ id, btw }: Session): Loaded<SideQuestion[]> {
  return useLoad(() => sideQuestions(api, id), [id, btw?.revision]);
}

export function TurnQuestions({ session, turn }: TurnProps): VNode {
  const loaded = useQuestions(session);
  if (!loaded.value) return <Pending {...loaded} />;
  return (
    <section class="panel aside" aria-label="Side questions">
      {loaded.value.filter((item) => item.turn === turn.number && !item.inThread).map((item) => (
        <Exchange key={item.id} session={session} item={item} />
      ))}
    </section>
  );
}

export function Thread({ session }: SessionProps): VNode {
  const loaded = useQuestions(session);
  const items = loaded.value?.filter(({ inThread }) => inThread);
  const canMerge = items?.some(({ state }) => state === "answered") && !items.some(({ state }) => state === "running");
  return (
    <section class="panel aside aside-thread" aria-label="Side thread">
      <header class="row wrap">
        <Icon of={MessagesSquare} />
        <h2>Side thread</h2>
        <span class="grow faint truncate">
          {session.btw?.thread?.context === "recent" ? "Recent messages only" : "Full context"}
        </span>
        <Button kind="quiet" onClick={() => sendAside(session, { prompt: "/btw-end" })}>Discard</Button>
        <Button
          disabled={!canMerge}
          title="Send this thread to the agent, and close it"
          onClick={() => sendAside(session, { prompt: "/btw-merge" })}
        >
          Merge
        </Button>
      </header>
      {!items && <Pending {...loaded} />}
      {items?.length === 0 && (
        <p class="aside-item faint">Your messages now come here. The agent sees them only if you merge.</p>
      )}
      {items?.map((item) => <Exchange key={item.id} session={session} item={item} />)}
    </section>
  );
}

function Exchange({ session, item }: SessionProps & { item: SideQuestion }): VNode {
  const element = useRef<HTMLDivElement>(null);
  const isNews = useRef(item.state === "running").current;
  useEffect(() => {
    if (isNews) element.current?.scrollIntoView({ block: "nearest" });
  }, [item.state]);
  return (
    <div ref={element} class="aside-item">
      <div class="aside-question row">
        <Icon of={MessageCircleQuestionMark} size={15} />
        <p class="grow verbatim">{item.question}</p>
        <Button
          kind="quiet"
          icon={X}
          label={item.state === "running" ? "Stop and dismiss" : "Dismiss"}
          onClick={() => dismissSideQuestion(api, session.id, item.id)}
        />
      </div>
      {item.attachments.length > 0 && (
        <div class="said-files row wrap">
          {item.attachments.map((file) => <AttachedFile key={file.id} session={session} attachment={file} />)}
        </div>
      )}
      <div aria-live="polite">
        {item.state === "running" && <p class="faint">Answering on the side…</p>}
        {item.state === "failed" && (
          <Note tone="danger">
            <p class="verbatim">{item.error}</p>
          </Note>
        )}
        {item.state === "answered" && <Markdown text={item.answer} />}
      </div>
      {item.state === "answered" && (
        <div class="aside-facts row wrap faint">
          <span class="grow">{SOURCES[item.source]}{!!item.usage.costUsd && ` · ${dollars(item.usage.costUsd)}`}</span>
          <CopyButton text={item.answer} label="Copy the answer" />
          {!session.btw?.thread && (
            <Button
              kind="quiet"
              onClick={() => sendAside(session, { prompt: "/btw", item: item.id })}
            >
              Follow up
            </Button>
          )}
        </div>
      )}
    </div>
  );
}
