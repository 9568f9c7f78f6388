// A minimal dsh for the bundle, controlled by lines of JSON. See node_host.py.

import { createInterface } from "node:readline";
import { pathToFileURL } from "node:url";

// The latest timer of each delay, so that a test can fire it instead of waiting.
const timers = new Map();
const startTimer = setTimeout;
globalThis.setTimeout = (callback, delayMs) => {
  const timer = startTimer(callback, delayMs);
  timers.set(delayMs, { timer, callback });
  return timer;
};

const registered = { tools: {} };
const disposers = [];
const services = {
  web: {
    registerSearchProvider: (provider) =>
      Object.assign(registered, { search: provider.search, provider }),
    registerFetchProvider: (provider) => Object.assign(registered, { fetch: provider.fetch }),
  },
  launchEnvironment: {
    getFrom: (name, sources) =>
      sources.includes("process") && name in process.env ? { value: process.env[name] } : undefined,
  },
  tools: { register: (tool) => Object.assign(registered.tools, { [tool.name]: tool }) },
  connection: { fetch: { register: (route) => Object.assign(registered, { card: route.fetch }) } },
};
const ctx = {
  ...services,
  get: (name) => services[name],
  effect: (start) => disposers.push(start()),
  inject: (names, use) => names.every((name) => name in services) && use(ctx),
};
const plugin = await import(pathToFileURL(process.argv[2]));
await plugin.apply(ctx);

const controllers = new Map();
const actions = {
  search: (request, signal) => registered.search(request, signal),
  fetch: (request, signal) => registered.fetch(request, signal),
  provider: () => registered.provider,
  tools: () => Object.values(registered.tools),
  tool: ({ name, args }, signal) => registered.tools[name].execute(args, { signal }),
  card: async ({ body }) => {
    const response = await registered.card(
      new Request("http://dsh.internal/", { method: "POST", body }),
    );
    return response.json();
  },
  abort: ({ id }) => controllers.get(id).abort(),
  fireTimer({ delayMs }) {
    const { timer, callback } = timers.get(delayMs);
    clearTimeout(timer);
    callback();
  },
  unload: () => disposers.map((dispose) => dispose()),
  async time({ query, url, calls, vary }) {
    const durations = [];
    while (durations.length < calls) {
      const started = performance.now();
      const request = { url, query: vary ? `${query} ${durations.length}` : query, maxResults: 8 };
      await registered[url ? "fetch" : "search"](request, new AbortController().signal);
      durations.push(performance.now() - started);
    }
    return durations;
  },
};

createInterface({ input: process.stdin })
  .on("close", actions.unload)
  .on("line", async (line) => {
    const { id, action, request } = JSON.parse(line);
    controllers.set(id, new AbortController());
    try {
      const result = await actions[action](request, controllers.get(id).signal);
      console.log(JSON.stringify({ id, result }));
    } catch ({ kind, code, message }) {
      console.log(JSON.stringify({ id, error: { kind, code, message } }));
    }
  });
