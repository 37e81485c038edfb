import "./agent.css";
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import {
  listProviders,
  offeredModels,
  removeProvider,
  saveProvider,
  testProvider,
} from "../../src/client/providers.ts";
import type { ProviderRequest } from "../../src/protocol/provider_schemas.ts";
import { lacksUrl, type ProviderStatus, SECRET_PLACES, type Wire, WIRES } from "../../src/protocol/providers.ts";
import { translated } from "../i18n/text.ts";
import { api } from "../state/api.ts";
import { useLoad } from "../state/load.ts";
import { Button } from "../ui/button.tsx";
import { Dialog, isSure, openDialog } from "../ui/dialog.tsx";
import { Field, Select } from "../ui/field.tsx";
import { filledIn, Form } from "../ui/form.tsx";
import { Pending } from "../ui/states.tsx";
import { toast } from "../ui/toast.tsx";

const FORMATS: Record<Wire, string> = {
  chat: "OpenAI Chat Completions",
  responses: "OpenAI Responses",
  anthropic: "Anthropic Messages",
  google: "Google Gemini",
};

function keyText({ key, isOwn }: ProviderStatus): string {
  if (!key) return isOwn ? "No key" : "It has no key";
  return key.place === "environment" ? `Key from ${key.name}` : `Key in ${SECRET_PLACES[key.place]}`;
}

function setUp(providers: ProviderStatus[]): void {
  openDialog((close) => <SetUp providers={providers} close={() => close()} />);
}

export function Providers(): VNode {
  const loaded = useLoad(() => listProviders(api), [], "providers");
  if (!loaded.value) return <Pending {...loaded} />;
  const { model, providers } = loaded.value;
  const names = providers.flatMap(({ id, models }) => models.map((each) => `${id}/${each}`));
  const makeDefault = (name: string): unknown =>
    saveProvider(api, name.split("/")[0], { model: name.slice(name.indexOf("/") + 1) });
  return (
    <div class="panel">
      {model && (
        <Select
          label="Default model"
          value={model}
          options={Object.fromEntries(names.map((name) => [name, name]))}
          onChange={makeDefault}
        />
      )}
      {providers.filter(({ models }) => models.length > 0).map((each) => <Row key={each.id} provider={each} />)}
      <div class="field agent-row">
        <span class="grow faint">With an API key or a local model, wisp needs no other harness.</span>
        <Button onClick={() => setUp(providers)}>Add a provider</Button>
      </div>
    </div>
  );
}

function Row({ provider }: { provider: ProviderStatus }): VNode {
  const { id, name, baseUrl } = provider;
  async function test(): Promise<void> {
    const { model, durationMs } = await testProvider(api, id);
    toast(`${model} answered in ${durationMs} ms`);
  }
  async function remove(): Promise<void> {
    if (await isSure(`Remove ${name}?`, <p>wisp forgets its stored key too.</p>, { title: "Remove it" })) {
      await removeProvider(api, id);
    }
  }
  return (
    <div class="field agent-row" role="group" aria-label={name}>
      <span class="grow">
        <span class="field-label">{translated(name)}</span>
        <span class="faint">{baseUrl} · {keyText(provider)}</span>
      </span>
      <span class="row">
        <Button onClick={test}>Test</Button>
        <Button kind="quiet" onClick={() => setUp([provider])}>Change</Button>
        <Button kind="quiet" onClick={remove}>Remove</Button>
      </span>
    </div>
  );
}

function SetUp({ providers, close }: { providers: ProviderStatus[]; close(): void }): VNode {
  const [provider, setProvider] = useState(providers[0]);
  return (
    <Dialog title="Set up a provider" close={close}>
      <div class="stack stacked-fields">
        <Select
          label="Provider"
          value={provider.id}
          options={Object.fromEntries(providers.map(({ id, name }) => [id, translated(name)]))}
          onChange={(id) => setProvider(providers.find((each) => each.id === id)!)}
        />
        {/* Its own form for each, so that a key typed for one never goes to another. */}
        <ProviderForm key={provider.id} provider={provider} close={close} />
      </div>
    </Dialog>
  );
}

function requestOf(values: Record<string, string>): ProviderRequest {
  return { ...filledIn(values), contextTokens: Number(values.contextTokens) || undefined };
}

function ProviderForm({ provider, close }: { provider: ProviderStatus; close(): void }): VNode {
  const { id, baseUrl, wire, key, isOwn, models: chosen, contextTokens } = provider;
  const [models, setModels] = useState<string[]>();
  async function submit(values: Record<string, string>): Promise<void> {
    const request = requestOf(values);
    const { model } = await testProvider(api, id, request);
    await saveProvider(api, id, request);
    toast(`${model} answered, and is now the default`);
    close();
  }
  async function list(values: Record<string, string>): Promise<void> {
    setModels(await offeredModels(api, id, requestOf(values)));
  }
  return (
    <Form
      verb="Test and save"
      submit={submit}
      buttons={(run) => <Button onClick={() => run(list)}>List its models</Button>}
    >
      <Field label="Address" hint={baseUrl && lacksUrl(provider) && "Put your own in place of the braces"}>
        <input class="input" name="baseUrl" required defaultValue={baseUrl} />
      </Field>
      {isOwn && (
        <Field label="API format">
          <select class="input" name="wire">
            {WIRES.map((each) => <option key={each} value={each} selected={each === wire}>{FORMATS[each]}</option>)}
          </select>
        </Field>
      )}
      <Field
        label="API key"
        hint={key ? `${keyText(provider)}. Leave this empty to keep it` : isOwn && "If it needs one"}
      >
        <input class="input" name="key" type="password" autocomplete="off" required={!key && !isOwn} />
      </Field>
      <Field
        label="Model"
        hint={models ? `It offers ${models.length}: type to choose` : "Type its id, or list the models first"}
      >
        <input class="input" name="model" list="offered-models" autocomplete="off" required defaultValue={chosen[0]} />
      </Field>
      <datalist id="offered-models">{models?.map((model) => <option key={model} value={model} />)}</datalist>
      <Field label="Context" hint="Tokens. A conversation is summarised as it nears this">
        <input class="input" name="contextTokens" type="number" min="4000" defaultValue={contextTokens} />
      </Field>
    </Form>
  );
}
