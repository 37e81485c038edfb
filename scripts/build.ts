/** Builds `dist/`: a small `wisp.js` and its lazy chunks, with the app embedded. */
import * as esbuild from "esbuild";
import { trimAiSdk } from "./build_ai.ts";
import { buildApp } from "./build_app.ts";
import { trulyLazy } from "./build_lazy.ts";
import { requireBuiltIns } from "./build_node.ts";
import { OAK_ALIASES, trimOak } from "./build_oak.ts";
import { embedPtyAddons } from "./build_pty.ts";
import { buildSdk } from "./build_sdk.ts";

const root = new URL("..", import.meta.url).pathname;

/** Supplies `@wisp/web-assets`, with a chunk for each file of the app so that the daemon loads only what is asked for. */
function embed(files: Map<string, Uint8Array>): esbuild.Plugin {
  return {
    name: "embed",
    setup(build): void {
      build.onResolve({ filter: /^@wisp\/web-assets$/ }, () => ({ namespace: "assets", path: "index" }));
      build.onLoad({ filter: /./, namespace: "assets" }, () => {
        const entries = [...files.keys()].map((path) => `"${path}": () => import("asset:${path}.asset")`);
        return { contents: `export const assets = { ${entries.join(", ")} };` };
      });
      build.onResolve({ filter: /^asset:/ }, ({ path }) => ({ namespace: "asset", path: path.slice("asset:".length) }));
      build.onLoad({ filter: /./, namespace: "asset" }, ({ path }) => ({
        contents: files.get(path.replace(/\.asset$/, "")),
        loader: path.endsWith(".png.asset") ? "binary" : "text",
      }));
    },
  };
}

await Deno.remove(`${root}dist`, { recursive: true }).catch(() => {});
await esbuild.build({
  absWorkingDir: root,
  entryPoints: { wisp: "main.ts" },
  outdir: "dist",
  chunkNames: "chunks/[name]-[hash]",
  bundle: true,
  splitting: true,
  format: "esm",
  target: "es2022",
  platform: "browser",
  external: ["node:*"],
  minifyWhitespace: true,
  minifySyntax: true,
  legalComments: "eof",
  logLevel: "warning",
  alias: OAK_ALIASES,
  plugins: [trulyLazy, trimOak, trimAiSdk, requireBuiltIns, embedPtyAddons(root), embed(await buildApp(root))],
});
await buildSdk(root);
await esbuild.stop();
