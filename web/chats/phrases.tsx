import { Pencil } from "lucide";
import type { VNode } from "preact";
import type { SessionProps } from "../feature.ts";
import { Lines } from "../instructions/sections.tsx";
import { appendToDraft } from "../prompt/draft.ts";
import { saveSettings, settings } from "../state/catalog.ts";
import { Dialog, openDialog } from "../ui/dialog.tsx";
import { MenuItem } from "../ui/menu.tsx";

export function PhraseItems({ session }: SessionProps): VNode {
  function insert(phrase: string): void {
    appendToDraft(session.id, phrase);
    document.getElementById("composer")?.focus();
  }
  const edit = (): unknown =>
    openDialog((close) => (
      <Dialog title="Quick phrases" close={close}>
        <PhraseSettings />
      </Dialog>
    ));
  return (
    <>
      {settings.value?.quickPhrases.map((phrase) => (
        <MenuItem
          key={phrase}
          title={phrase}
          onSelect={() => insert(phrase)}
        />
      ))}
      <MenuItem title="Edit the phrases" icon={Pencil} onSelect={edit} />
    </>
  );
}

export function PhraseSettings(): VNode {
  async function save(text: string): Promise<void> {
    const quickPhrases = [...new Set(text.split("\n").map((line) => line.trim()).filter(Boolean))];
    await saveSettings({ quickPhrases });
  }
  return (
    <div class="panel">
      <Lines
        label="Phrases"
        hint="One a line. The composer's menu adds one to your message."
        placeholder="Run the tests, and fix what fails."
        value={settings.value?.quickPhrases.join("\n") ?? ""}
        onChange={save}
      />
    </div>
  );
}
