import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { revokeRule, trustLog } from "../../src/client/trust.ts";
import { DECISION_NAMES, type TrustEntry } from "../../src/protocol/trust.ts";
import { Item, Section } from "../panels/parts.tsx";
import { Pane } from "../shell/pane.tsx";
import { ProjectFilter } from "../shell/project_filter.tsx";
import { api } from "../state/api.ts";
import { projects } from "../state/catalog.ts";
import { useLoad } from "../state/load.ts";
import { Button } from "../ui/button.tsx";
import { Badge, type Tone } from "../ui/chip.tsx";
import { clock } from "../ui/format.ts";
import { Pending } from "../ui/states.tsx";

const PAGE = 50;
/** Past this, `wisp trust log` and the API read further. */
const MOST = 6400;
const TONES: Record<TrustEntry["decision"], Tone> = {
  allow: "success",
  always: "warning",
  "by-rule": "neutral",
  deny: "danger",
  revoke: "info",
};

export function TrustView(): VNode {
  const [project, setProject] = useState("");
  const [limit, setLimit] = useState(PAGE);
  const log = useLoad(() => trustLog(api, { project: project || undefined, limit }), [project, limit], "trust");
  return (
    <Pane title="Approvals" details={<ProjectFilter value={project} onChange={setProject} />}>
      <Section title="Always allowed" empty="Nothing. Choosing Always on an approval adds its rule here.">
        {projects.value?.filter(({ path }) => !project || path === project).flatMap(({ id, name, rules }) =>
          rules.map((rule) => (
            <Item key={id + rule} name={<code class="verbatim">{rule}</code>} detail={name}>
              <Button label={`Revoke ${rule}`} onClick={() => revokeRule(api, id, rule)}>Revoke</Button>
            </Item>
          ))
        )}
      </Section>
      {log.value
        ? (
          <Section
            title="Audit log"
            empty="No approvals yet."
            button={<Button kind="quiet" onClick={log.reload}>Refresh</Button>}
          >
            {log.value.entries.map((entry, at) => <Entry key={at} entry={entry} />)}
          </Section>
        )
        : <Pending {...log} />}
      {log.value?.next && limit < MOST && (
        <div>
          <Button onClick={() => setLimit(limit * 2)}>Show older</Button>
        </div>
      )}
    </Pane>
  );
}

function Entry({ entry }: { entry: TrustEntry }): VNode {
  const { at, decision, project, rule } = entry;
  const isApproval = "action" in entry;
  const facts = [clock(at), project?.split("/").at(-1), isApproval && rule].filter(Boolean).join(" · ");
  return (
    <Item
      name={<code class="verbatim">{isApproval ? entry.action.subject || entry.action.tool : rule}</code>}
      detail={
        <>
          {facts}
          {isApproval && (
            <>
              {" · "}
              <a href={`#/s/${entry.session}`}>{entry.title}</a>
            </>
          )}
        </>
      }
    >
      <Badge tone={TONES[decision]}>{DECISION_NAMES[decision]}</Badge>
    </Item>
  );
}
