import "./agent.css";
import type { Signal } from "@preact/signals";
import type { VNode } from "preact";
import { splitRules, type ToolRules, toolRulesOf } from "../../src/protocol/tool_rules.ts";
import { Button } from "../ui/button.tsx";
import { Dialog, openDialog } from "../ui/dialog.tsx";
import { Field } from "../ui/field.tsx";
import { Form } from "../ui/form.tsx";

type Rules = Signal<ToolRules | undefined>;

export async function editRules(rules: Rules): Promise<void> {
  await openDialog((close) => <RulesDialog rules={rules} close={() => close()} />);
}

function RulesDialog({ rules, close }: { rules: Rules; close(): void }): VNode {
  function submit(values: Record<string, string>): void {
    const read = (name: string): string[] => splitRules([values[name]]);
    rules.value = toolRulesOf({ allowedTools: read("allowedTools"), disallowedTools: read("disallowedTools") });
    close();
  }
  const input = (name: keyof ToolRules, example: string): VNode => (
    <input class="input mono" name={name} placeholder={example} defaultValue={rules.value?.[name].join(", ")} />
  );
  return (
    <Dialog title="Tool rules for each new task" close={close}>
      <Form verb="Save" submit={submit} buttons={() => <Button onClick={close}>Cancel</Button>}>
        <p class="faint">Claude Code and the built-in agent keep to these. Other harnesses refuse the task.</p>
        <Field label="Allowed" hint="Not asked about">{input("allowedTools", "Bash(git:*), WebFetch")}</Field>
        <Field label="Disallowed" hint="Refused in every mode">
          {input("disallowedTools", "Bash(git push:*), Read(.env)")}
        </Field>
      </Form>
    </Dialog>
  );
}
