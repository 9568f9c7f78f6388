// The optional AnySearch tools. Python describes them, checks their arguments and runs them.

import { readFile } from "node:fs/promises";

const LIST_TIMEOUT_MS = 10_000;
const BUILD_TIMEOUT_MS = 15_000;

/** dsh's start waits for this, so Python is started only if config.toml names the setting. */
export async function listTools(launch, child) {
  const settings = await readFile(launch.config, "utf8").catch(() => "");
  if (!/advanced_tools/i.test(settings)) return [];
  return child.callMethod("tools", {}, { signal: AbortSignal.timeout(LIST_TIMEOUT_MS) });
}

export async function registerTools(ctx, tools, child) {
  // Registered last: another plugin that finds these names taken throws, and dsh 0.1 then stops.
  await ctx.get("loader")?.await();
  for (const tool of tools) {
    ctx.tools.register({
      ...tool,
      isConcurrencySafe: () => true,
      output: { schema: { type: "string" }, render: (_args, text) => [{ type: "text", text }] },
      execute: (args, { signal }) =>
        child.callMethod(tool.name, args, { signal, timeoutMs: BUILD_TIMEOUT_MS }),
    });
  }
}
