import { signal } from "@preact/signals";
import { Sparkles, Star, ThumbsDown, ThumbsUp, Trophy } from "lucide";
import type { VNode } from "preact";
import { rate } from "../../src/client/auto.ts";
import { AUTO, currentVerdict, type Goal, GOALS, handedOverTo, type Rating } from "../../src/protocol/auto.ts";
import type { Session } from "../../src/protocol/session.ts";
import type { SessionProps, TurnProps, WebFeature } from "../feature.ts";
import { api } from "../state/api.ts";
import { installedHarnesses } from "../state/catalog.ts";
import { go } from "../state/route.ts";
import { applied } from "../state/sessions.ts";
import { Button } from "../ui/button.tsx";
import { Badge } from "../ui/chip.tsx";
import { lazy } from "../ui/lazy.tsx";
import { toast } from "../ui/toast.tsx";

const GOAL_TEXTS: Record<Goal, [name: string, description: string]> = {
  balanced: ["Balanced", "A frontier model at its usual level"],
  best: ["Best", "A frontier model, thinking hard"],
  cheap: ["Cheap", "Any model, by value for money"],
};

const ENTRY = {
  id: AUTO,
  name: "Auto",
  description: "Picks the model, checks the work, and learns",
  models: () =>
    Promise.resolve(GOALS.map((id) => {
      const [name, description] = GOAL_TEXTS[id];
      return { id, name, description, isDefault: id === "balanced", efforts: [] };
    })),
};

const isImportant = signal(false);
const Panel = lazy(async () => (await import("./panel.tsx")).AutoPanel);

function rateSession({ id, rating }: Session, verdict: Rating["verdict"], note?: string): Promise<Session> {
  return applied(rate(api, id, { verdict, note: note ?? (verdict === rating?.verdict ? rating.note : undefined) }));
}

function Important({ agent }: { agent?: string }): VNode | null {
  if (agent !== AUTO) return null;
  return (
    <Button
      kind="quiet"
      icon={Star}
      label="Important"
      title="Important: take the best estimate, and do not explore"
      aria-pressed={isImportant.value}
      onClick={() => isImportant.value = !isImportant.value}
    >
      {isImportant.value && "Important"}
    </Button>
  );
}

function Standing({ session }: SessionProps): VNode | null {
  const label = session.auto?.contest?.label;
  if (label) return label === "pick" ? <Badge tone="success" icon={Trophy}>Pick</Badge> : <Badge>Runner-up</Badge>;
  return handedOverTo(session) ? <Badge>Handed over</Badge> : null;
}

function Verdict({ session }: SessionProps): VNode | null {
  const verdict = currentVerdict(session);
  // Beside Pick there is room only for bad news.
  const isImplied = session.auto?.contest?.label && (verdict === "passed" || verdict === "no-worse");
  if (session.supersededBy || isImplied) return null;
  if (verdict === "passed") return <Badge tone="success">Tests pass</Badge>;
  if (verdict === "no-worse") return <Badge>No new failures</Badge>;
  if (verdict === "failed") return <Badge tone="danger">Tests fail</Badge>;
  return verdict === "flagged" ? <Badge tone="warning">Tests weakened</Badge> : null;
}

/** The user's own verdict, which is on the whole session. */
function Thumbs({ session, turn }: TurnProps): VNode | null {
  const { auto, state, turns, rating } = session;
  if (turn.number !== turns || !(state === "done" || (auto && state === "failed"))) return null;
  return (
    <>
      {(["up", "down"] as const).map((verdict) => (
        <Button
          key={verdict}
          kind="quiet"
          icon={verdict === "up" ? ThumbsUp : ThumbsDown}
          label={verdict === "up" ? "Good work" : "Poor work"}
          aria-pressed={rating?.verdict === verdict}
          onClick={() => rateSession(session, verdict)}
        />
      ))}
      {rating?.note && <span class="truncate turn-remark" title={rating.note}>{rating.note}</span>}
    </>
  );
}

async function feedback({ session, text }: { session: Session; text: string }): Promise<void> {
  const [, up, down, note] = /^\s*(?:(up\b|good\b|👍)|(down\b|bad\b|👎))?[\s:,.]*([^]*)$/iu.exec(text)!;
  const verdict = up
    ? "up"
    : down
    ? "down"
    : session.rating?.verdict ?? await (await import("./panel.tsx")).askVerdict();
  if (!verdict) throw new Error("The feedback was not saved: it needs a thumb up or down");
  await rateSession(session, verdict, note.trim() || undefined);
  toast("Saved. Auto learns from it.");
}

export const auto: WebFeature = {
  agents: [() => installedHarnesses().length > 0 ? [ENTRY] : []],
  launchOptions: [{ View: Important, fields: () => isImportant.value ? { important: true } : {} }],
  rowBadges: [Standing, Verdict],
  headerBadges: [Standing, Verdict],
  turnActions: [Thumbs],
  panelsBelow: [({ session: { auto } }) => auto ? <Panel auto={auto} /> : null],
  slashCommands: [{
    name: "feedback",
    argument: "up|down note",
    description: "Rate this work, with a note",
    run: feedback,
  }],
  settings: [{ title: "Auto", View: lazy(async () => (await import("./settings.tsx")).AutoSettings) }],
  views: [{ path: "/auto", View: lazy(async () => (await import("./explain.tsx")).ExplainView) }],
  actions: [
    { on: "app", title: "Explain Auto's pick", icon: Sparkles, run: () => go("/auto") },
    { on: "session", title: "Rate up", icon: ThumbsUp, place: "palette", run: (session) => rateSession(session, "up") },
    {
      on: "session",
      title: "Rate down",
      icon: ThumbsDown,
      place: "palette",
      run: (session) => rateSession(session, "down"),
    },
  ],
};
