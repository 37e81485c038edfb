import type * as esbuild from "esbuild";
import { parseSync } from "oxc-parser";

/** Lets the bundle drop what wisp does not use of the AI SDK, which the built-in agent would run at every start. */
export const trimAiSdk: esbuild.Plugin = {
  name: "trim-ai-sdk",
  setup(build): void {
    build.onLoad({ filter: /@ai-sdk\/[\w-]+\/dist\/(internal\/)?index\.js$/ }, async ({ path }) => {
      const code = (await Deno.readTextFile(path))
        // Nothing can be dropped from zod as one object. All of it, with its messages in every language, would then be
        // in the chunk that the daemon loads too.
        .replace('import { z } from "zod/v4"', 'import * as z from "zod/v4"')
        // Building this schema takes 5 ms, and all that it would check is a constant of src/agent/wires.ts.
        .replace("schema: openaiLanguageModelResponsesOptionsSchema", "schema: undefined");
      return { contents: withPureConstants(path, code) };
    });
  },
};

/** Each package is one file that declares itself free of side effects, but esbuild applies that only to whole files. */
function withPureConstants(path: string, code: string): string {
  for (const node of parseSync(path, code).program.body.toReversed()) {
    if (node.type !== "VariableDeclaration" || node.declarations.length > 1) continue;
    const [{ id, init }] = node.declarations;
    if (id.type !== "Identifier" || (node.kind !== "const" && init?.type !== "ClassExpression")) continue;
    const pure = `/* @__PURE__ */ (() => { ${code.slice(node.start, node.end)} return ${id.name}; })();`;
    code = `${code.slice(0, node.start)}${node.kind} ${id.name} = ${pure}${code.slice(node.end)}`;
  }
  return code;
}
