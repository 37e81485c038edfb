import "./phone.css";
import type { VNode } from "preact";
import { phoneChannels, removeChannel, setUpChannel, testChannel } from "../../src/client/phone.ts";
import { CHANNEL_GUIDES, CHANNEL_NAMES, CHANNEL_TITLES } from "../../src/protocol/phone.ts";
import type { ChannelName, ChannelStatus } from "../../src/protocol/phone.ts";
import { Pane } from "../shell/pane.tsx";
import { api } from "../state/api.ts";
import { saveSettings, settings } from "../state/catalog.ts";
import { useLoad } from "../state/load.ts";
import { Button } from "../ui/button.tsx";
import { Badge } from "../ui/chip.tsx";
import { Dialog, isSure, openDialog } from "../ui/dialog.tsx";
import { Field, Switch } from "../ui/field.tsx";
import { filledIn, Form } from "../ui/form.tsx";
import { plural } from "../ui/format.ts";
import { Note, Pending } from "../ui/states.tsx";
import { toast } from "../ui/toast.tsx";

export function PhoneView(): VNode {
  const loaded = useLoad(() => phoneChannels(api), [], "phone");
  const channels = loaded.value;
  return (
    <Pane title="Phone">
      <p class="faint">
        Questions, approvals and finished sessions, wherever you are. Only titles, summaries and questions are sent:
        never code or diffs. An approval names a plain command such as npm test, and never a script.
      </p>
      <p class="faint">
        To use the whole app from a phone, see <a href="#/devices">Devices</a>.
      </p>
      {channels
        ? CHANNEL_NAMES.map((name) => <Channel key={name} name={name} status={channels.find((c) => c.name === name)} />)
        : <Pending {...loaded} />}
      {settings.value && (
        <div class="panel">
          <Switch
            label="Send finished sessions too"
            hint="Off, you hear only of questions, approvals, plans and failures"
            value={settings.value.phoneFinished}
            onChange={(phoneFinished) => saveSettings({ phoneFinished })}
          />
        </div>
      )}
    </Pane>
  );
}

function Channel({ name, status }: { name: ChannelName; status?: ChannelStatus }): VNode {
  const title = CHANNEL_TITLES[name];
  const setUp = (): unknown => void openDialog((close) => <SetUp name={name} close={close} />);
  async function test(): Promise<void> {
    await testChannel(api, name);
    toast("Sent a test message");
  }
  async function remove(): Promise<void> {
    const body = <p>wisp forgets its secrets, and the messages that still wait.</p>;
    if (await isSure(`Remove ${title}?`, body, { title: "Remove it" })) await removeChannel(api, name);
  }
  return (
    <section class="panel stack phone-channel" aria-label={title}>
      <div class="row">
        <h3>{title}</h3>
        {status && !status.problem && (
          <Badge tone={status.ready ? "success" : "warning"}>{status.ready ? "On" : "Not paired"}</Badge>
        )}
        {status?.problem && <Badge tone="danger">Failing</Badge>}
      </div>
      <p class={status ? "mono" : "faint"}>{status?.target ?? CHANNEL_GUIDES[name].about}</p>
      {status?.steps.map((step) => <p key={step}>{step}</p>)}
      {status?.link && <a href={status.link} target="_blank" rel="noreferrer">{status.link}</a>}
      {status?.problem && (
        <Note tone="warning">
          {status.problem}
          {status.waiting > 0 && ` (${plural(status.waiting, "message")} waiting)`}
        </Note>
      )}
      <div class="row wrap">
        {status?.ready && <Button onClick={test}>Send a test</Button>}
        <Button onClick={setUp}>{status ? "Set up again" : "Set up"}</Button>
        {status && <Button kind="quiet" onClick={remove}>Remove</Button>}
      </div>
    </section>
  );
}

function SetUp({ name, close }: { name: ChannelName; close(): void }): VNode {
  const { about, fields } = CHANNEL_GUIDES[name];
  async function submit(values: Record<string, string>): Promise<void> {
    const { ready } = await setUpChannel(api, name, filledIn(values) as never);
    if (ready) toast("Sent a test message");
    close();
  }
  return (
    <Dialog title={`Set up ${CHANNEL_TITLES[name]}`} close={close}>
      <Form verb="Connect" submit={submit}>
        <p>{about}</p>
        {fields.map(({ name, label, hint, secret, required, initial, choices }) => (
          <Field key={name} label={label} hint={hint}>
            {choices
              ? <select class="input" name={name}>{choices.map((each) => <option key={each}>{each}</option>)}</select>
              : (
                <input
                  class="input"
                  name={name}
                  type={(secret ? "password" : "text") as "text"}
                  autocomplete="off"
                  required={required}
                  defaultValue={initial}
                />
              )}
          </Field>
        ))}
      </Form>
    </Dialog>
  );
}
