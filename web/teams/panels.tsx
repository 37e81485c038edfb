import "./teams.css";
import { GitMerge, Square, Users } from "lucide";
import type { VNode } from "preact";
import { landHelper, listHelpers } from "../../src/client/teams.ts";
import { addUsage, type Session } from "../../src/protocol/session.ts";
import { landingText, type Member } from "../../src/protocol/team.ts";
import type { SessionProps } from "../feature.ts";
import { describePick } from "../prompt/pickers.tsx";
import { canStop, statusOf } from "../queue/status.ts";
import { stop } from "../queue/verbs.ts";
import { api } from "../state/api.ts";
import { useLoad } from "../state/load.ts";
import { applied, remember, sessions } from "../state/sessions.ts";
import { Button } from "../ui/button.tsx";
import { Badge, Stat } from "../ui/chip.tsx";
import { choose } from "../ui/dialog.tsx";
import { dollars, plural } from "../ui/format.ts";
import { Icon } from "../ui/icon.tsx";
import { Note, Pending } from "../ui/states.tsx";
import { toast } from "../ui/toast.tsx";

/** On a lead's card. */
export function Helpers({ session }: SessionProps): VNode {
  const { members, helpers: ids } = session.team!;
  const loaded = useLoad(async () => remember(...await listHelpers(api, session.id)), [session.id, ids.length]);
  const helpers = ids.flatMap((id) => sessions.value.get(id) ?? []);
  const { costUsd } = helpers.map(({ usage }) => usage).reduce(addUsage, {});
  return (
    <section class="panel" aria-label="Team">
      <h3 class="team-heading row">
        <Icon of={Users} size={15} />
        Team
        <span class="grow truncate faint">{members.map(describeMember).join(", ")}</span>
        {!!costUsd && <span class="faint" title="Of the helpers that report a cost">{dollars(costUsd)}</span>}
      </h3>
      {helpers.map((helper) => <HelperRow key={helper.id} session={helper} />)}
      {!!loaded.error && <Pending {...loaded} />}
    </section>
  );
}

function describeMember({ count = 1, role, purpose, ...pick }: Member): string {
  const details = [role, purpose].filter(Boolean).join(" · ");
  return [describePick(pick), count > 1 && `×${count}`, details && `(${details})`].filter(Boolean).join(" ");
}

function HelperRow({ session }: SessionProps): VNode {
  const { id, title, diff, ending, state } = session;
  const { landing, role } = session.helper!;
  const { label, icon, tone, line } = statusOf(session);
  const isKept = ending && landing && landing.kind !== "landed";
  return (
    <div class="team-helper" role="group" aria-label={title} data-tone={isKept ? "warning" : tone}>
      <Icon of={isKept ? GitMerge : icon} class={state === "running" ? "toned spin" : "toned"} />
      <div class="grow">
        <div class="team-title row wrap">
          <a class="truncate" href={`#/s/${id}`}>{title}</a>
          <Badge tone={isKept ? "warning" : tone}>{isKept ? "Not landed" : label}</Badge>
        </div>
        <p class="truncate faint">{isKept ? landingText(landing) : line}</p>
        <p class="row wrap faint">
          <span>{[describePick(session), role, spent(session)].filter(Boolean).join(" · ")}</span>
          {!!diff?.files && <Stat {...diff} />}
        </p>
      </div>
      {canStop(session) && <Button icon={Square} label={`Stop ${title}`} onClick={() => stop(session)}>Stop</Button>}
      {canLand(session) && <LandButton session={session} />}
    </div>
  );
}

/** Dollars, or tokens for a harness that gives no price. */
function spent({ usage: { costUsd, inputTokens = 0, outputTokens = 0 } }: Session): string {
  if (costUsd !== undefined) return dollars(costUsd);
  return inputTokens + outputTokens ? plural(inputTokens + outputTokens, "token") : "";
}

/** On a helper's card. */
export function Lead({ session }: SessionProps): VNode {
  const { landing, role } = session.helper!;
  const parent = session.parent!;
  useLoad(async () => remember(await api.session(parent)), [parent]);
  const link = <a href={`#/s/${parent}`}>{sessions.value.get(parent)?.title ?? parent}</a>;
  return (
    <Note
      icon={Users}
      tone={landing && landing.kind !== "landed" ? "warning" : "neutral"}
      buttons={canLand(session) && <LandButton session={session} />}
    >
      {landing ? <>A helper ({role}) of {link}: {landingText(landing)}.</> : <>A helper ({role}) of {link}.</>}
    </Note>
  );
}

function LandButton({ session }: SessionProps): VNode {
  return (
    <Button icon={GitMerge} title="Apply its edits to the lead's files" onClick={() => land(session)}>
      Land
    </Button>
  );
}

function canLand(session: Session): boolean {
  const { ending, diff, helper } = session;
  return !!ending && !canStop(session) && !!diff?.files &&
    (ending.kind !== "done" || helper!.landing?.kind !== "landed");
}

async function land({ id }: Session): Promise<void> {
  const attempt = async (markers: boolean): Promise<Session> => await applied(landHelper(api, id, { markers }));
  let landing = (await attempt(false)).helper!.landing!;
  if (landing.kind === "conflict") {
    const body = <p>The same lines have been changed in {landing.paths.join(", ")}. Nothing has been written.</p>;
    const choices = [{ title: "Cancel", value: false }, { title: "Land with conflict markers", value: true }];
    if (!await choose("Its edits conflict", body, choices)) return;
    landing = (await attempt(true)).helper!.landing!;
  }
  toast(`The helper's edits: ${landingText(landing)}`);
}
