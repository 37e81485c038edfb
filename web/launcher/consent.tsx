import type { Mode } from "../../src/protocol/session.ts";
import { saveSettings } from "../state/catalog.ts";
import { askingIfNeeded, choose, isSure } from "../ui/dialog.tsx";

/** Asks once, and remembers the answer as the default mode. Undefined means that the user backed out. */
export async function offerFullAuto(): Promise<Mode | undefined> {
  const body = (
    <>
      <p>
        In{" "}
        <strong>Full auto</strong>, agents work without stopping to ask. A worktree does not confine them: they can
        reach whatever your account can, including other files, your keys and the network.
      </p>
      <p>
        In <strong>Edits</strong>, they change files in their own folder and ask you before anything else.
      </p>
      <p class="faint">Your answer becomes the default for tasks that you start. You can change it in Settings.</p>
    </>
  );
  const mode = await choose<Mode>("Let agents work without asking?", body, [
    { title: "Keep asking me", value: "edits" },
    { title: "Use Full auto", value: "auto", kind: "primary" },
  ]);
  if (mode) await saveSettings({ mode });
  return mode;
}

/** For a call that names a folder, which the daemon may find too wide. Undefined if the user then declines. */
export function confirming<T>(call: (confirm?: true) => Promise<T>): Promise<T | undefined> {
  return askingIfNeeded(call, (reason) => isSure("Use this folder?", <p>{reason}.</p>, { title: "Use it anyway" }));
}
