// A module of its own, so that the bundle drops the rest of the package. `createOpenAI` would keep every kind of model.
export { OpenAIResponsesLanguageModel } from "@ai-sdk/openai/internal";
