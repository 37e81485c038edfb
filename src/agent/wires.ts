import type { OpenAILanguageModelResponsesOptions } from "@ai-sdk/openai";
import type { LanguageModelV4, LanguageModelV4CallOptions } from "@ai-sdk/provider";
import { type Json, records } from "../adapters/json.ts";
import type { Provider, Wire } from "../protocol/providers.ts";
import type { Target } from "./config.ts";
import { keyedFetch } from "./http.ts";

interface Settings {
  baseURL: string;
  apiKey: string;
  fetch: typeof fetch;
}

interface Speaker {
  /** Loads the AI SDK's package for this wire, and no other. */
  open(model: string, settings: Settings, provider: Provider): Promise<LanguageModelV4>;
  /** What authorises a request that the package does not make. */
  headers(key: string): Record<string, string>;
  /** Where the package's own choice will not do. */
  maxOutputTokens?(target: Target): number | undefined;
  providerOptions?: LanguageModelV4CallOptions["providerOptions"];
}

const bearer = (key: string): Record<string, string> => key ? { authorization: `Bearer ${key}` } : {};

export const SPEAKERS: Record<Wire, Speaker> = {
  chat: {
    async open(model, settings, { omits = [] }): Promise<LanguageModelV4> {
      const without = (fields: Json): Json =>
        Object.fromEntries(Object.entries(fields).filter(([name]) => !omits.includes(name)));
      const transformRequestBody = (body: Json): Json =>
        without({ ...body, messages: records(body.messages).map(without) });
      const { createOpenAICompatible } = await import("./wires/chat.ts");
      return createOpenAICompatible({ ...settings, name: "chat", includeUsage: true, transformRequestBody })(model);
    },
    headers: bearer,
  },
  responses: {
    async open(model, { baseURL, apiKey, fetch }): Promise<LanguageModelV4> {
      const { OpenAIResponsesLanguageModel } = await import("./wires/responses.ts");
      const url = ({ path }: { path: string }): string => baseURL.replace(/\/$/, "") + path;
      return new OpenAIResponsesLanguageModel(model, {
        provider: "openai.responses",
        url,
        headers: bearer(apiKey),
        fetch,
      });
    },
    headers: bearer,
    // The conversation is kept here, and not on their servers. The build leaves it to this type to check these.
    providerOptions: { openai: { store: false } satisfies OpenAILanguageModelResponsesOptions },
  },
  anthropic: {
    open: async (model, settings) => (await import("./wires/anthropic.ts")).createAnthropic(settings)(model),
    headers: (key) => ({ "x-api-key": key, "anthropic-version": "2023-06-01" }),
    // It gives any other maker's model 4,096, which a file of 400 lines does not fit in.
    maxOutputTokens: ({ model, provider }) =>
      model.includes("claude-") ? undefined : Math.floor(Math.min(32_000, provider.contextTokens / 6)),
  },
  google: {
    open: async (model, settings) => (await import("./wires/google.ts")).createGoogle(settings)(model),
    headers: (key) => ({ "x-goog-api-key": key }),
  },
};

export function openModel({ provider, model, key }: Target): Promise<LanguageModelV4> {
  // With no key at all a package would look for its maker's in the environment, and send that to this address.
  return SPEAKERS[provider.wire].open(
    model,
    { baseURL: provider.baseUrl, apiKey: key ?? "", fetch: keyedFetch },
    provider,
  );
}
