import { DAEMON_V8_FLAGS } from "../src/process/heap.ts";
import { CHUNK_LIST } from "./build_lazy.ts";

/** The arguments of `deno compile`, the same for the release and for the offline check. */
export function compileArgs(entry: string, output: string, dist = "."): string[] {
  const v8Flags = `--v8-flags=${DAEMON_V8_FLAGS.join(",")}`;
  const chunks = `--include=${dist}/${CHUNK_LIST}`;
  return ["-A", "--no-check", "--no-config", "--unstable-kv", v8Flags, chunks, "--output", output, entry];
}
