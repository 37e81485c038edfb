import { signal } from "@preact/signals";
import { Download } from "lucide";
import type { VNode } from "preact";
import { readExport } from "../../src/client/backup.ts";
import { EXPORT_CONTENTS, exportName } from "../../src/protocol/backup.ts";
import { NumberSetting } from "../settings/number.tsx";
import { api } from "../state/api.ts";
import { Button } from "../ui/button.tsx";
import { toast } from "../ui/toast.tsx";

const exporting = signal(false);

export async function download(): Promise<void> {
  if (exporting.value) return;
  exporting.value = true;
  try {
    const href = URL.createObjectURL(await (await readExport(api)).blob());
    const name = exportName();
    Object.assign(document.createElement("a"), { href, download: name }).click();
    URL.revokeObjectURL(href);
    toast(`Exported. To bring it back: wisp import ${name}`);
  } finally {
    exporting.value = false;
  }
}

export function Data(): VNode {
  return (
    <div class="panel">
      <div class="field">
        <div class="grow">
          <span class="field-label">Export everything</span>
          <p class="faint">{EXPORT_CONTENTS}</p>
        </div>
        <Button icon={Download} disabled={exporting.value} onClick={download}>
          {exporting.value ? "Exporting…" : "Export"}
        </Button>
      </div>
      <NumberSetting
        name="checkpointDays"
        label="Keep a deleted session's checkpoints for"
        hint="Days. 0 keeps them."
      />
      <NumberSetting
        name="trashDays"
        label="Keep a deleted session's last work for"
        hint="Days. Its rescue ref and its trash may be the only copy. 0 keeps them."
      />
    </div>
  );
}
