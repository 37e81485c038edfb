import type { AgentSpec } from "../adapters/acp/agents/wisp.ts";
import type { Json } from "../adapters/json.ts";
import { MCP_SERVER } from "../adapters/report.ts";
import type { Home } from "../process/home.ts";
import { messageOf } from "../protocol/errors.ts";
import { PROVIDERS } from "../protocol/providers.ts";
import { type Mode, MODE_NAMES, MODES } from "../protocol/session.ts";
import type { Client } from "./calls.ts";
import { keyOf, modelsOf, parseModel, readConfig } from "./config.ts";
import { Guard } from "./guard.ts";
import { type History, userMessage } from "./history.ts";
import type { Keys } from "./keys.ts";
import { type Prompt, type StopReason, Turn } from "./loop.ts";
import { connectServer } from "./mcp.ts";
import { realPath } from "./paths.ts";
import { claudeFolder, projectInstructions, skillsAt, systemPrompt } from "./prompt.ts";
import { RPC_CODES, RpcFailure } from "./rpc.ts";
import { webFetch } from "./tools/fetch.ts";
import { FILE_TOOLS } from "./tools/files.ts";
import { SEARCH_TOOLS } from "./tools/search.ts";
import { shell } from "./tools/shell.ts";
import type { Tool } from "./tools/tool.ts";

const EFFORTS = ["default", "low", "medium", "high"] as const;

export interface Opening {
  home: Home;
  spec: AgentSpec;
  history: History;
  client: Client;
  keys: Keys;
  cwd: string;
  also: string[];
  servers: Json[];
}

/** One conversation that a client has open: its choices, its tools and the turn under way. */
export class AgentSession {
  readonly #opening: Opening;
  readonly #closing = new AbortController();
  readonly #inbox: Prompt[] = [];
  readonly #seen = new Map<string, number | undefined>();
  #tools?: Promise<Tool[]>;
  #turn?: { stop: AbortController; over: Promise<StopReason> };
  #guard?: Guard;
  #mode: Mode;
  #model: string;
  #effort: typeof EFFORTS[number] = "default";

  constructor(opening: Opening) {
    this.#opening = { ...opening, cwd: realPath(opening.cwd) };
    this.#mode = opening.spec.mode;
    this.#model = this.#fullName(opening.spec.model);
    if (opening.spec.effort) this.choose("effort", opening.spec.effort);
  }

  /** As ACP's `configOptions`. */
  get options(): Json[] {
    const models = new Set([...modelsOf(readConfig(this.#opening.home)), this.#model]);
    const option = (id: string, name: string, category: string, currentValue: string, values: string[][]): Json => {
      const options = values.map(([value, name = value]) => ({ value, name }));
      return { id, name, category, type: "select", currentValue, options };
    };
    return [
      option("mode", "Mode", "mode", this.#mode, MODES.map((mode) => [mode, MODE_NAMES[mode]])),
      option("model", "Model", "model", this.#model, [...models].map((model) => [model])),
      option("effort", "Thinking", "thought_level", this.#effort, EFFORTS.map((effort) => [effort])),
    ];
  }

  /** A mode holds from the next call on, and the rest from the next turn. */
  choose(option: string, value: string): void {
    const among = <T extends string>(values: readonly T[]): T => {
      if (values.includes(value as T)) return value as T;
      throw new RpcFailure(RPC_CODES.params, `The ${option} is one of ${values.join(", ")}, not "${value}"`);
    };
    if (option === "mode") this.#mode = among(MODES);
    else if (option === "effort") this.#effort = among(EFFORTS);
    else if (option === "model") this.#model = this.#fullName(value);
    else throw new RpcFailure(RPC_CODES.params, `There is no option "${option}"`);
    this.#guard?.switchTo(this.#mode);
  }

  /** A prompt that comes during a turn joins it, and both are answered at its end. */
  async prompt(prompt: Prompt): Promise<StopReason> {
    while (this.#turn?.stop.signal.aborted) await this.#turn.over.catch(() => {});
    this.#inbox.push(prompt);
    if (this.#turn) return await this.#turn.over;
    const stop = new AbortController();
    this.#turn = { stop, over: this.#work(stop.signal) };
    return await this.#turn.over;
  }

  cancel(): void {
    this.#turn?.stop.abort();
  }

  async close(): Promise<void> {
    this.cancel();
    this.#closing.abort();
    await this.#turn?.over.catch(() => {});
  }

  #fullName(name?: string): string {
    const { provider, model } = parseModel(readConfig(this.#opening.home), name);
    return `${provider.id}/${model}`;
  }

  async #work(signal: AbortSignal): Promise<StopReason> {
    try {
      const stopped = new Promise<never>((_, reject) => signal.addEventListener("abort", reject));
      const turn = await Promise.race([this.#prepare(signal), stopped]);
      let reason: StopReason;
      do reason = await turn.run(); while (this.#inbox.length > 0);
      return reason;
    } catch (error) {
      for (const { text, images } of this.#inbox.splice(0)) this.#opening.history.add(userMessage(text, images));
      if (signal.aborted) return "cancelled";
      throw error;
    } finally {
      this.#turn = undefined;
    }
  }

  async #prepare(signal: AbortSignal): Promise<Turn> {
    const { home, spec, history, client, keys, cwd, also } = this.#opening;
    const config = readConfig(home);
    const { provider, model } = parseModel(config, this.#model);
    keys.withhold([provider, ...PROVIDERS.filter(({ id }) => config.some((saved) => saved.id === id))]);
    const [key, tools, instructions] = await Promise.all([
      keyOf(home, provider, keys.env),
      this.#tools ??= this.#connect(),
      this.#instructions(),
    ]);
    keys.add(key);
    const readable = [`${claudeFolder()}/skills`, `${home.dir}/memory`];
    const guard = this.#guard = new Guard({ ...spec, cwd, also, mode: this.#mode, readable });
    return new Turn({
      target: { provider, model, key },
      reasoning: this.#effort === "default" ? undefined : this.#effort,
      system: systemPrompt({ cwd, also, mode: this.#mode, role: spec.systemPrompt }, instructions),
      place: { cwd, seen: this.#seen, isHidden: (path) => guard.isHidden(path) },
      inbox: this.#inbox,
      ...{ guard, tools, history, client, keys, signal },
    });
  }

  async #instructions(): Promise<string[]> {
    const { spec, cwd } = this.#opening;
    const project = spec.untrusted ? undefined : await projectInstructions(cwd);
    project?.problems.forEach((problem) => this.#warn(problem));
    return [project?.text ?? "", spec.isManaged ? spec.instructions : await skillsAt(cwd) ?? ""];
  }

  /** A server that does not start is left out, and the user is told. */
  async #connect(): Promise<Tool[]> {
    const { spec, servers, cwd } = this.#opening;
    if (spec.noTools) return [];
    const served = await Promise.all(
      servers.map((server) =>
        connectServer(server, {
          cwd,
          closing: this.#closing.signal,
          isWisps: spec.isManaged && server.name === MCP_SERVER,
        }).catch((error) => {
          this.#warn(`The MCP server ${server.name} is left out: ${messageOf(error)}`);
          return [];
        })
      ),
    );
    return [...FILE_TOOLS, ...SEARCH_TOOLS, shell, webFetch, ...served.flat()];
  }

  #warn(text: string): void {
    const content = { type: "text", text: this.#opening.keys.mask(text) };
    this.#opening.client.update({ sessionUpdate: "agent_message_chunk", messageId: crypto.randomUUID(), content });
  }
}
