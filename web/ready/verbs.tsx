import { decideSetup, projectSetup, reclaimWorktree, startPreview } from "../../src/client/ready.ts";
import { WispError } from "../../src/protocol/errors.ts";
import { machineOf } from "../../src/protocol/machines.ts";
import type { Session } from "../../src/protocol/session.ts";
import { api } from "../state/api.ts";
import { go, openSession } from "../state/route.ts";
import { Button } from "../ui/button.tsx";
import { Dialog, isSure, openDialog } from "../ui/dialog.tsx";
import { plural } from "../ui/format.ts";
import { attempt, toast } from "../ui/toast.tsx";

export async function runPreview({ id, project, machine }: Session): Promise<void> {
  // A machine may have a run command of its own, or a project that this computer lacks.
  if (machine) {
    try {
      await startPreview(api, id);
      return openSession(id);
    } catch (error) {
      if (machineOf(project!.id) || !(error instanceof WispError && error.code === "conflict")) throw error;
    }
  }
  const setup = await projectSetup(api, project!.path);
  const item = setup.items.find(({ name }) => name === "run");
  if (!item) {
    const action = { title: "Set one", run: () => go(`/projects/${setup.project}`) };
    return toast(`${project!.name} has no run command`, { action });
  }
  if (item.status !== "accepted") {
    const body = (
      <>
        <pre class="command-text verbatim">{item.text}</pre>
        <p class="faint">From {item.file}. It runs the code in this session's folder, with the agent's changes.</p>
      </>
    );
    if (!await isSure("Use this command for previews?", body, { title: "Run it", kind: "primary" })) return;
    await decideSetup(api, setup.project, { ...item, accept: true });
  }
  await startPreview(api, id);
  openSession(id);
}

export async function reclaim(ids: string[]): Promise<void> {
  const body = (
    <p>
      The work is saved in git, and a follow-up brings it back. Ignored files are deleted, but for the changed ones that
      {" "}
      <code>.worktreeinclude</code> names.
    </p>
  );
  if (!await isSure(`Reclaim ${plural(ids.length, "worktree")}?`, body, { title: "Reclaim", kind: "primary" })) return;
  let count = 0;
  for (const id of ids) if (await attempt(() => reclaimWorktree(api, id))) count++;
  if (count > 0) toast(`Reclaimed ${plural(count, "worktree")}`);
}

/** Resolves to the base, to "" for the default, or to undefined if it was dismissed. */
export function askBase(current: string): Promise<string | undefined> {
  return openDialog<string>((close) => {
    function submit(event: SubmitEvent): void {
      event.preventDefault();
      close(String(new FormData(event.target as HTMLFormElement).get("base")).trim());
    }
    return (
      <Dialog title="Start from" close={close}>
        <form class="stack" onSubmit={submit}>
          <input
            class="input"
            name="base"
            aria-label="Base"
            defaultValue={current}
            placeholder="What your checkout is on"
            autocomplete="off"
            spellcheck={false}
            autofocus
          />
          <p class="faint">A branch, a tag, a commit, or a pull request as #12 or its address.</p>
          <div class="row dialog-buttons">
            {current && <Button onClick={() => close("")}>Use the checkout's</Button>}
            <Button kind="primary" type="submit">Use it</Button>
          </div>
        </form>
      </Dialog>
    );
  });
}
