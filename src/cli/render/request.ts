import { VERBS } from "../../protocol/choices.ts";
import { type Ask, type Question, RETRY_NOTE, type Session } from "../../protocol/session.ts";
import { bold, cyan, dim, spelledOut, yellow } from "../terminal.ts";
import { patchText } from "./diff.ts";
import { indent, joined } from "./layout.ts";
import { shortId } from "./session.ts";

export function questionText({ text, choices }: Question): string {
  return joined([`${yellow("?")} ${bold(text)}`, ...choices.map((choice, at) => `  ${cyan(`${at + 1}.`)} ${choice}`)]);
}

export function approvalText({ action, rule, retry, byWisp }: Ask & { kind: "approval" }): string {
  const { kind, tool, subject, detail } = action;
  const wish = byWisp ? "wisp asks" : `The agent ${retry ? "was not allowed" : "wants"}`;
  return joined([
    `${yellow("?")} ${bold(`${wish} to ${VERBS[kind]}${kind === "other" ? ` ${tool}` : ""}:`)}`,
    indent(spelledOut(subject), "    "),
    detail && indent(kind === "edit" ? patchText(detail) : dim(spelledOut(detail))),
    retry && dim(`  ${RETRY_NOTE}`),
    rule && dim(`  Always adds the rule ${spelledOut(rule)} to this project.`),
  ]);
}

/** Each pending request, with the commands that answer it. */
export function requestsText(session: Session): string {
  return session.requests.map((request) => {
    const target = shortId(session) + (session.requests.length > 1 ? ` --request ${request.id}` : "");
    if (request.kind === "question") {
      return joined([...request.questions.map(questionText), dim(`  wisp reply ${target} "your answer"`)]);
    }
    const commands = `  wisp approve ${target}${request.rule ? " [--always]" : ""}  or  wisp deny ${target}`;
    return joined([approvalText(request), dim(commands)]);
  }).join("\n\n");
}
