// The providers behind dsh's own `web_search` and `web_fetch`.

import en from "../locale/en.json" with { type: "json" };
import zh from "../locale/zh.json" with { type: "json" };

const ID = "searchrelay";

// How long a call waits for the first build. dsh times out a search at 60 s and a fetch at 30 s.
const BUILD_TIMEOUT_MS = { search: 40_000, fetch: 15_000 };

export function registerProviders(web, child) {
  const provider = {
    id: ID,
    title: en.meta.title,
    description: { en: en.meta.description, zh: zh.meta.description },
    // Always available: a failed call can give a hint, and an unavailable provider cannot.
    available: () => true,
  };
  const callMethod = (method, params, signal) =>
    child.callMethod(method, params, { signal, timeoutMs: BUILD_TIMEOUT_MS[method] });
  web.registerSearchProvider({
    ...provider,
    search: ({ query, maxResults }, signal) => callMethod("search", { query, maxResults }, signal),
  });
  web.registerFetchProvider({
    ...provider,
    fetch: ({ url }, signal) => callMethod("fetch", { url }, signal),
  });
}

/** Whether dsh selects these providers. It has no public API for this, and 0.1 and 0.2 differ. */
export function getRouting(ctx) {
  const web = ctx.get("web");
  return {
    search: (web?.config?.searchProvider?.get?.() ?? web?.searchProviderId) === ID,
    fetch: (web?.config?.fetchProvider?.get?.() ?? web?.fetchProviderId) === ID,
  };
}
