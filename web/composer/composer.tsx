import { ArrowUp } from "lucide";
import type { VNode } from "preact";
import { isBusy } from "../../src/protocol/session.ts";
import { splitSlash } from "../../src/protocol/slash.ts";
import { sessionPath } from "../../src/client/client.ts";
import type { SessionProps, SlashCommand } from "../feature.ts";
import { type Draft, draftOf } from "../prompt/draft.ts";
import type { Sending } from "../prompt/keys.ts";
import { PromptBox } from "../prompt/prompt_box.tsx";
import { Each, slot, withKey } from "../slots.tsx";
import { harnessOf } from "../state/catalog.ts";
import { Button } from "../ui/button.tsx";
import { cycleMode, sendReply } from "./feature.tsx";

export function Composer({ session }: SessionProps): VNode {
  const { id, agent, requests, planReady } = session;
  // A side thread takes the message, whatever the agent is doing.
  const isWorking = isBusy(session) && !session.btw?.thread;
  const canSteer = !!harnessOf(agent)?.capabilities.steer;
  const options = slot("sendOptions");
  const commands = slot("slashCommands").filter(({ when }) => when?.(session) ?? true)
    .filter(({ name }, at, all) => all.findIndex((other) => other.name === name) === at);

  function commandIn(text: string): { run: SlashCommand["run"]; rest: string } {
    const { name, text: rest = "" } = splitSlash(text) ?? {};
    // "/done with that, now…" is a message: a command that takes no text must stand alone.
    return { run: commands.find((each) => each.name === name && (each.argument || !rest))?.run, rest };
  }

  async function send({ text, attachments: files, key }: Draft, how: Sending = "send"): Promise<void> {
    const attachments = files.map(({ id }) => id);
    const { run, rest } = commandIn(text);
    if (run) return void await run({ session, text: rest, attachments });
    const wanted = isWorking ? how === "send" ? "interrupt" : how : undefined;
    const delivery = wanted === "steer" && !canSteer ? "queue" : wanted;
    await sendReply(session, { prompt: text, attachments, key, delivery });
  }

  function placeholder(): string {
    if (session.btw?.thread) return "Go on in the side thread…";
    if (requests[0]?.kind === "question") return "Answer in your own words…";
    if (planReady) return "Say what to change in the plan…";
    return isWorking ? "Add to the task, or change course…" : "Follow up, or type / for commands…";
  }

  return (
    <PromptBox
      id="composer"
      label="Reply"
      placeholder={placeholder()}
      draft={draftOf(id)}
      files={{ path: sessionPath(id, "/complete/files") }}
      commands={commands.map(({ name, argument, description }) => ({
        title: argument ? `/${name} ${argument}` : `/${name}`,
        detail: description,
        insert: `/${name} `,
      }))}
      onSend={send}
      onCycleMode={() => cycleMode(session)}
      options={<Each of={options.map(({ View }) => View)} props={{ session }} />}
      buttons={(send, disabled) =>
        // A command such as /btw is run by the app, so it neither waits for the agent nor interrupts it.
        isWorking && !commandIn(draftOf(id).value.text).run
          ? (
            <>
              <Button
                disabled={disabled}
                title={withKey("Send it when this turn has ended", { action: "Queue" })}
                onClick={() => send("queue")}
              >
                Queue
              </Button>
              {canSteer && (
                <Button
                  disabled={disabled}
                  title={withKey("Add it to this turn, after the current step", { action: "Steer" })}
                  onClick={() => send("steer")}
                >
                  Steer
                </Button>
              )}
              <Button
                kind="primary"
                disabled={disabled}
                title={withKey("Cut this turn short and send it now", { action: "Send, or interrupt" })}
                onClick={() => send()}
              >
                Interrupt
              </Button>
            </>
          )
          : <Button kind="primary" icon={ArrowUp} label="Send" disabled={disabled} onClick={() => send()} />}
    />
  );
}
