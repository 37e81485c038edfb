import type { VNode } from "preact";
import { accessStatus, revokeDevice, turnAccessOff, turnAccessOn } from "../../src/client/access.ts";
import { ACCESS_PORT, type AccessAddress, type Device, MIN_PASSWORD_CHARS } from "../../src/protocol/access.ts";
import { confirmThen, Item, Section } from "../panels/parts.tsx";
import { Pane } from "../shell/pane.tsx";
import { api, token } from "../state/api.ts";
import { useLoad } from "../state/load.ts";
import { Button } from "../ui/button.tsx";
import { Dialog, openDialog } from "../ui/dialog.tsx";
import { Field } from "../ui/field.tsx";
import { Form } from "../ui/form.tsx";
import { ago, clock } from "../ui/format.ts";
import { Pending } from "../ui/states.tsx";
import { isElsewhere } from "./feature.tsx";
import { WebPush } from "./push.tsx";

export function DevicesView(): VNode {
  const loaded = useLoad(() => accessStatus(api), [], "access");
  if (!loaded.value) {
    return (
      <Pane title="Devices">
        <Pending {...loaded} />
      </Pane>
    );
  }
  const { address, problem, devices } = loaded.value;
  const setUp = (): void => void openDialog((close) => <SetUp address={address} close={close} />);
  const turnOff = (): unknown =>
    confirmThen("Turn access off?", "Every device is signed out.", "Turn it off", () => turnAccessOff(api));
  return (
    <Pane title="Devices">
      <Section title="Access from other devices">
        <Item
          name={address ? `On, as ${address.allowHosts.join(", ")}` : "Off"}
          detail={problem ??
            (address ? `Listening on ${address.host}, port ${address.port}` : "Only this computer can reach wisp.")}
        >
          {!isElsewhere && <Button onClick={setUp}>{address ? "Change" : "Turn on"}</Button>}
          {!isElsewhere && address && <Button kind="quiet" onClick={turnOff}>Turn off</Button>}
        </Item>
      </Section>
      {address && (
        <Section title="Signed in" empty="No device yet.">
          {devices.map((device) => <DeviceRow key={device.id} {...device} />)}
        </Section>
      )}
      <WebPush devices={devices.length} />
    </Pane>
  );
}

function DeviceRow({ id, name, createdAt, seenAt, current }: Device): VNode {
  async function signOut(): Promise<void> {
    await revokeDevice(api, id);
    if (current) token.value = "";
  }
  return (
    <Item
      name={name}
      badge={current ? "This device" : undefined}
      detail={`Since ${clock(createdAt)}, seen ${ago(seenAt)}`}
    >
      <Button onClick={signOut}>Sign out</Button>
    </Item>
  );
}

function SetUp({ address, close }: { address: AccessAddress | null; close(): void }): VNode {
  async function submit({ host, port, names, password }: Record<string, string>): Promise<void> {
    await turnAccessOn(api, {
      host: host.trim(),
      port: Number(port),
      allowHosts: names.split(/[\s,]+/).filter(Boolean),
      password,
    });
    close();
  }
  return (
    <Dialog title="Access from other devices" close={close}>
      <Form verb={address ? "Save" : "Turn on"} submit={submit}>
        <p>
          Whoever has the password can run any command on this computer. The port is plain HTTP, so put Tailscale Serve
          or a proxy with TLS in front of it.
        </p>
        <Field label="Address to listen on" hint="127.0.0.1 is enough for a proxy on this computer">
          <input class="input" name="host" required defaultValue={address?.host ?? "127.0.0.1"} />
        </Field>
        <Field label="Port">
          <input class="input" name="port" type="number" required defaultValue={`${address?.port ?? ACCESS_PORT}`} />
        </Field>
        <Field label="Names" hint="What the other device has in its address bar, such as laptop.example.ts.net">
          <input class="input" name="names" required defaultValue={address?.allowHosts.join(", ")} />
        </Field>
        <Field label="Password" hint={`${MIN_PASSWORD_CHARS} characters or more. A new one signs every device out`}>
          <input class="input" name="password" type="password" autocomplete="new-password" required />
        </Field>
      </Form>
    </Dialog>
  );
}
