import { runCli } from "./src/cli/dispatch.ts";

// zod would generate code for each schema at its first use, which costs more than it saves in all the later ones.
// This is its way to be configured without being loaded.
Object.assign(globalThis, { __zod_globalConfig: { jitless: true } });

Deno.exit(await runCli(Deno.args));
