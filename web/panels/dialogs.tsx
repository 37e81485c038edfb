import type { ComponentChildren, VNode } from "preact";
import type { Panels } from "../../src/client/panels.ts";
import { splitWords } from "../../src/protocol/instructions.ts";
import { type HarnessPanel, NEW_TEMPLATE, type Scope } from "../../src/protocol/panels.ts";
import { openDialog } from "../ui/dialog.tsx";
import { Field } from "../ui/field.tsx";
import { FormDialog } from "../ui/form.tsx";
import { attempt, toast } from "../ui/toast.tsx";

type Values = Record<string, string> & { scope?: Scope };

function ask(
  dialog: { title: string; verb: string; wide?: boolean },
  fields: ComponentChildren,
  submit: (values: Values) => Promise<unknown>,
): Promise<unknown> {
  return openDialog((close) => (
    <FormDialog
      {...dialog}
      submit={(values) => submit(values).then(() => true)}
      close={close}
    >
      {fields}
    </FormDialog>
  ));
}

function ScopeField({ project }: { project?: string }): VNode | null {
  if (!project) return null;
  return (
    <Field label="For">
      <select class="input" name="scope">
        <option value="personal">All projects</option>
        <option value="project">Only {project.split("/").at(-1)}</option>
      </select>
    </Field>
  );
}

const VERBATIM = { autocomplete: "off", autocapitalize: "off", spellcheck: false } as const;

export function installSkill(panels: Panels, { project }: HarnessPanel): Promise<unknown> {
  const fields = (
    <>
      <p>Agents follow a skill's instructions and may run its scripts, so install only what you trust.</p>
      <Field label="Git repo">
        <input class="input" name="repo" required autofocus {...VERBATIM} />
      </Field>
      <Field label="Skills" hint="Their names, if the repo has several">
        <input class="input" name="names" {...VERBATIM} />
      </Field>
      <Field label="Branch or tag" hint="Leave it empty for the default branch">
        <input class="input" name="ref" {...VERBATIM} />
      </Field>
      <ScopeField project={project} />
    </>
  );
  return ask({ title: "Install a skill", verb: "Install" }, fields, async ({ repo, names, ref, scope }) => {
    const skills = await panels.install({
      repo,
      scope,
      ref: ref.trim() || undefined,
      names: names.match(/[^\s,]+/g) ?? undefined,
    });
    toast(`Installed ${skills.map(({ name }) => name).join(", ")}`);
  });
}

function pairsIn(text: string): Record<string, string> {
  return Object.fromEntries(
    text.split("\n").flatMap((line, at) => {
      const pair = /^\s*([\w-]+)\s*[:=](.*)/.exec(line);
      if (!pair && line.trim()) throw new Error(`Line ${at + 1} of the keys is not NAME=value`);
      return pair ? [[pair[1], pair[2].trim()]] : [];
    }),
  );
}

export function addServer(panels: Panels, { project }: HarnessPanel): Promise<unknown> {
  const fields = (
    <>
      <Field label="Name" hint="Small letters, digits and -">
        <input class="input" name="name" required autofocus {...VERBATIM} />
      </Field>
      <Field label="Address or command" hint="https://example.com/mcp, or npx -y some-mcp-server">
        <input class="input" name="target" required {...VERBATIM} />
      </Field>
      <Field
        label="Keys"
        hint="Headers for an address, or variables for a command: NAME=value, one a line. They are never shown again"
      >
        <textarea class="input mono" name="keys" rows={2} {...VERBATIM} />
      </Field>
      <ScopeField project={project} />
    </>
  );
  return ask({ title: "Add an MCP server", verb: "Add" }, fields, async ({ name, target, keys, scope }) => {
    const reach = /^\s*\w+:\/\//.test(target)
      ? { url: target, headers: pairsIn(keys) }
      : { command: splitWords(target), env: pairsIn(keys) };
    await panels.addServer({ name: name.trim(), scope, ...reach });
  });
}

/** Without a name, a new one. */
export function editTemplate(panels: Panels, { project }: HarnessPanel, name?: string): Promise<unknown> {
  return attempt(async () => {
    const { text: was = null, source } = name ? await panels.template(name) : {};
    const fields = (
      <>
        {!name && (
          <Field label="Name">
            <input class="input" name="name" required autofocus {...VERBATIM} />
          </Field>
        )}
        <Field label="Text" hint="The front matter takes description, agent, model, effort and mode">
          <textarea class="input mono" name="text" rows={10} defaultValue={was ?? NEW_TEMPLATE} {...VERBATIM} />
        </Field>
        {(!source || source === "built-in") && <ScopeField project={project} />}
      </>
    );
    await ask(
      { title: name ? `Edit ${name}` : "New template", verb: "Save", wide: true },
      fields,
      ({ text, scope, ...typed }) => panels.saveTemplate(name ?? typed.name.trim(), { text, was, scope }),
    );
  });
}
