import { relative } from "node:path";
import { type Policy, refusalOf, verdict } from "../adapters/policy.ts";
import { MCP_SERVER } from "../adapters/report.ts";
import { parseRule, type Rule, type ToolRules } from "../protocol/tool_rules.ts";
import { allowsCommand, forbidsCommand } from "./commands.ts";
import { escaped, globSource } from "./glob.ts";
import { absolute, realPath } from "./paths.ts";
import type { Prepared, Tool } from "./tools/tool.ts";
import { attempt, foldersIn, pathsOf, unquoted, wordsIn } from "./words.ts";

export interface Rights extends Policy {
  toolRules?: ToolRules;
  /** Folders that it may read without asking, besides its own. */
  readable: string[];
  /** wisp started it, so the server called `wisp` is wisp's own. */
  isManaged: boolean;
}

export type Decision = { kind: "allow" | "ask" } | { kind: "deny"; reason: string };

type Named = Pick<Tool, "name" | "fullName" | "kind" | "server">;

const READING: Named = { name: "Read", kind: "read" };
const WRITING: Named = { name: "Edit", kind: "edit" };

type Link = [name: string, target: string];

const isIn = (folder: string, path: string): boolean => `${path}/`.startsWith(`${folder}/`);

/** Decides on each call, by the mode and the user's rules. Paths are judged by where they lead. */
export class Guard {
  readonly #rights: Rights;
  readonly #allowed: Rule[];
  readonly #disallowed: Rule[];
  /** Those at the top of its folders, as of the latest call. */
  #links: Link[] = [];

  constructor(rights: Rights) {
    const real = (paths: string[]): string[] => paths.map((path) => realPath(path));
    const { cwd, also, secretPaths, readable, toolRules } = rights;
    const folders = { cwd: realPath(cwd), also: real(also), secretPaths: real(secretPaths), readable: real(readable) };
    this.#rights = { ...rights, ...folders };
    this.#allowed = toolRules?.allowedTools.map(parseRule) ?? [];
    this.#disallowed = toolRules?.disallowedTools.map(parseRule) ?? [];
  }

  switchTo(mode: Rights["mode"]): void {
    this.#rights.mode = mode;
  }

  /** False for a tool that could never be used, which the model need not hear of. */
  offers(tool: Named): boolean {
    if (rulesFor(this.#disallowed, tool).some(({ pattern }) => !pattern)) return false;
    return this.#rights.mode !== "plan" || tool.kind === "read" || tool.kind === "fetch" || this.#isWisps(tool);
  }

  isHidden(path: string): boolean {
    return this.#isSecret(path) || !!this.#forbids(READING, { subject: path });
  }

  decide(tool: Named, call: Pick<Prepared, "subject" | "named">): Decision {
    const rights = this.#rights;
    const { subject } = call;
    this.#links = [rights.cwd, ...rights.also].flatMap(linksIn);
    const reason = this.#forbids(tool, call);
    if (reason) return { kind: "deny", reason: `${reason}. Do not look for a way around that.` };
    if (this.#isWisps(tool)) return { kind: "allow" };
    const kind = verdict(rights, { kind: tool.kind, tool: tool.name, subject });
    if (kind === "deny") return { kind, reason: refusalOf(rights) };
    const holds = (folder: string): boolean => isIn(folder, subject);
    const isOwn = tool.kind === "read" && [rights.cwd, ...rights.also, ...rights.readable].some(holds);
    if (isOwn || this.#allows(tool, subject)) return { kind: "allow" };
    // Where `.claude` is a link, what it leads to is a harness's settings.
    const isAsked = (path: string): boolean =>
      verdict(rights, { kind: "edit", tool: tool.name, subject: path }) === "ask";
    return { kind: tool.kind === "edit" && this.#aliasesOf(subject).some(isAsked) ? "ask" : kind };
  }

  /** A file's other names, through those links. */
  #aliasesOf(path: string): string[] {
    return this.#links.flatMap(([name, target]) => isIn(target, path) ? name + path.slice(target.length) : []);
  }

  #isSecret(path: string): boolean {
    return this.#rights.secretPaths.some((secret) => isIn(secret, path));
  }

  /** Why a command may not run, given the files that it names and those that it redirects its output to. */
  #forbidsFilesOf(line: string): string | undefined {
    const folders = foldersIn(line, this.#rights.cwd);
    const filesOf = (words: string[]): string[] => [...new Set(words)].flatMap((word) => pathsOf(word, folders));
    for (const named of filesOf(wordsIn(line))) {
      const subject = attempt(() => Deno.realPathSync(named));
      if (subject && this.#isSecret(subject)) return `${named} is private to wisp`;
      const reason = subject && this.#forbidsPath(patternsFor(this.#disallowed, READING), subject, named);
      if (reason) return reason;
    }
    const targets = [...unquoted(line).matchAll(/>[|&]?\s*([^\s;&|()<>]+)/g)].map(([, word]) => word);
    for (const named of filesOf(targets.filter((word) => !/^(\d|-|\/dev\/null)$/.test(word)))) {
      const subject = attempt(() => realPath(named)) ?? named;
      const reason = this.#forbidsPath(patternsFor(this.#disallowed, WRITING), subject, named);
      if (reason) return reason;
    }
  }

  #isWisps({ server }: Named): boolean {
    return this.#rights.isManaged && server === MCP_SERVER;
  }

  #allows(tool: Named, subject: string): boolean {
    const rules = rulesFor(this.#allowed, tool);
    if (rules.some(({ pattern }) => !pattern)) return true;
    const patterns = rules.map(({ pattern }) => pattern!);
    if (tool.kind === "shell") return allowsCommand(patterns, subject);
    if (tool.kind === "fetch") return patterns.includes(`domain:${new URL(subject).hostname}`);
    return patterns.some((pattern) => this.#pathPattern(pattern, false).test(subject));
  }

  #forbids(tool: Named, { subject, named = subject }: Pick<Prepared, "subject" | "named">): string | undefined {
    // An edit shows what the file holds, if only by failing.
    const unreadable = tool.kind === "edit" ? patternsFor(this.#disallowed, READING) : [];
    const rules = [...rulesFor(this.#disallowed, tool), ...unreadable];
    if (rules.some(({ pattern }) => !pattern)) return `${tool.name} is disallowed`;
    if (tool.kind === "shell") {
      const patterns = rules.map(({ pattern }) => pattern!);
      return forbidsCommand(patterns, subject, this.#rights.cwd) ?? this.#forbidsFilesOf(subject);
    }
    if (tool.kind !== "fetch") return this.#forbidsPath(rules, subject, named);
    const broken = rules.find(({ pattern }) => {
      const host = new URL(subject).hostname.replace(/\.$/, "");
      return `.${host}`.endsWith(pattern!.toLowerCase().replace("domain:", "."));
    });
    return broken && `${broken.tool}(${broken.pattern}) is disallowed`;
  }

  #forbidsPath(rules: Rule[], subject: string, named: string): string | undefined {
    const { cwd } = this.#rights;
    const broken = rules.find(({ pattern }) => {
      const matcher = this.#pathPattern(pattern!, true);
      // A bare name is refused outside the working folder too, as if the file were inside.
      const moved = (path: string): string => `${cwd}/${relative(cwd, path).replace(/^(\.\.(\/|$))+/, "")}`;
      const paths = [subject, named, ...this.#aliasesOf(subject)];
      return paths.some((path) => matcher.test(isBareName(pattern!) ? moved(path) : path));
    });
    return broken && `${broken.tool}(${broken.pattern}) is disallowed`;
  }

  /** It covers what a folder holds. One that forbids also covers where its start leads, and any case. */
  #pathPattern(pattern: string, forbids: boolean): RegExp {
    const glob = isBareName(pattern) ? `**/${pattern}` : pattern.replace(/^\/\//, "/");
    const steps = glob.split("/");
    const firstWild = steps.findIndex((step) => /[*?{]/.test(step));
    const rest = firstWild < 0 ? [] : steps.splice(firstWild).filter(Boolean);
    const start = absolute(this.#rights.cwd, steps.join("/") || (glob.startsWith("/") ? "/" : "."));
    const starts = (forbids ? [start, realPath(start)] : [start]).map((path) => escaped(path.replace(/\/$/, "")));
    const tail = rest.length > 0 ? `/${globSource(rest.join("/"))}` : "";
    return new RegExp(`^(${starts.join("|")})${tail}(/|$)`, forbids ? "si" : "s");
  }
}

function isBareName(pattern: string): boolean {
  return !pattern.replace(/\/$/, "").includes("/") && !/^(~|\.\.?)\/?$/.test(pattern);
}

function linksIn(folder: string): Link[] {
  const entries = attempt(() => [...Deno.readDirSync(folder)]) ?? [];
  const names = entries.filter(({ isSymlink }) => isSymlink).map(({ name }) => `${folder}/${name}`);
  return names.map((name) => [name, attempt(() => realPath(name)) ?? name]);
}

function patternsFor(rules: Rule[], tool: Named): Rule[] {
  return rulesFor(rules, tool).filter(({ pattern }) => pattern);
}

/** Read covers every tool that reads files, and Edit every one that writes them. */
function rulesFor(rules: Rule[], { name, fullName = name, kind, server }: Named): Rule[] {
  const family = { read: "Read", edit: "Edit" }[kind as string];
  const names = [fullName, family, server && `mcp__${server.replace(/[^\w-]/g, "_")}`];
  return rules.filter(({ tool }) => names.includes(tool));
}
