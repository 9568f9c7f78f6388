// The settings card's RPC route. The host checks the cookie and the origin before it calls this.

import { getRouting } from "./providers.js";

const BUILD_TIMEOUT_MS = 500; // the card polls while the environment is being built

// Each of the host's packages has the host's version.
const version = await import("@deepseek-ai/dsh-web/package.json", { with: { type: "json" } }).then(
  (manifest) => manifest.default.version,
  () => null,
);

export function registerCardRoute(ctx, child, launcher) {
  ctx.connection.fetch.register({
    path: "/api/searchrelay/rpc",
    methods: ["POST"],
    requestBody: "buffered",
    async fetch(request) {
      // A parse error would quote the body, which may contain a key. Python rejects null.
      const message = await request.json().catch(() => null);
      // Polling must not repeat a failed build.
      const options = { timeoutMs: BUILD_TIMEOUT_MS, retry: message?.action === "retry" };
      const outcome = await child.callMethod("ui", message, options).then(
        (result) => ({ result }),
        (error) => ({ error: { kind: error.kind, message: error.message, data: error.data } }),
      );
      const host = { routed: getRouting(ctx), version, command: launcher.getCliCommand() };
      return Response.json({ ...outcome, host });
    },
  });
}
