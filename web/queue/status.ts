import {
  Archive,
  CircleAlert,
  CircleCheck,
  CircleDashed,
  CirclePause,
  CircleStop,
  ClipboardList,
  Hourglass,
  type IconNode,
  LoaderCircle,
  MessageCircleQuestion,
  ShieldQuestion,
} from "lucide";
import type { Session } from "../../src/protocol/session.ts";
import { translated } from "../i18n/text.ts";
import type { Tone } from "../ui/chip.tsx";
import { age, clock, elapsed, plural } from "../ui/format.ts";

export interface Status {
  label: string;
  icon: IconNode;
  tone: Tone;
  /** What it asks, is doing, or came to. */
  line: string;
}

export function statusOf(session: Session): Status {
  const { state, ending, activity, summary = "", resumeAt, quietSince, requests: [request] } = session;
  const reason = ending && "reason" in ending ? ending.reason : "";
  const resumes = resumeAt && `Resumes at ${clock(resumeAt)}`;
  switch (state) {
    case "waiting":
      return request?.kind === "approval"
        ? { label: "Approval", icon: ShieldQuestion, tone: "warning", line: request.action.subject }
        : { label: "Question", icon: MessageCircleQuestion, tone: "warning", line: request?.questions[0].text ?? "" };
    case "queued":
      return { label: "Queued", icon: CircleDashed, tone: "neutral", line: activity ?? "Waiting for its turn" };
    case "running": {
      const silence = quietSince && (elapsed(quietSince) ? `Quiet for ${age(quietSince)}` : "Quiet");
      const line = [silence, activity === undefined ? "Working" : translated(activity)].filter(Boolean).join(" · ");
      return { label: "Working", icon: LoaderCircle, tone: "info", line };
    }
    case "limited":
      return { label: "Limited", icon: Hourglass, tone: "neutral", line: resumes || reason };
    case "failed":
      return { label: "Failed", icon: CircleAlert, tone: "danger", line: reason };
    case "interrupted":
      return { label: "Interrupted", icon: CirclePause, tone: "danger", line: resumes || reason };
    case "stopped":
      return { label: "Stopped", icon: CircleStop, tone: "neutral", line: summary };
    case "done": {
      const { archived, markedDone, planReady, background } = session;
      const line = background.length ? `${plural(background.length, "background task")} · ${summary}` : summary;
      if (archived) return { label: "Archived", icon: Archive, tone: "neutral", line };
      if (markedDone) return { label: "Done", icon: CircleCheck, tone: "neutral", line };
      if (planReady) return { label: "Plan ready", icon: ClipboardList, tone: "info", line };
      return { label: "Finished", icon: CircleCheck, tone: "success", line };
    }
  }
}

export function canStop({ state, resumeAt, background }: Session): boolean {
  return ["queued", "running", "waiting", "limited"].includes(state) || !!resumeAt || background.length > 0;
}

export function canResume({ state }: Session): boolean {
  return ["failed", "interrupted", "stopped", "limited"].includes(state);
}
