// The plugin's section of the system prompt. Some reasoning models end a turn after a search.

import { getRouting } from "./providers.js";

const SECTION_ORDER = 2150; // after the host's search and fetch sections

const CONTINUE_TURN =
  "After a search or fetch, answer the user or make the next tool call; never end a turn on " +
  "reasoning alone.";
const SEARCH_USAGE =
  "web_search can also return the passages of the top pages that match each query; if they " +
  "answer the question, do not fetch. Use a few specific words per query. site:host/path and " +
  "-site:host filter the results.";
const FETCH_USAGE =
  "web_fetch reads pages, PDFs and office files. Append #relay-focus=WORDS to the URL when you " +
  "need a fact, #relay-map to list a site, #relay-full or #relay-render if content is missing, " +
  "#relay-fresh to bypass the cache; they combine.";
const ADVANCED_TOOLS =
  "Use web_search for ordinary questions, and the anysearch tools only when the task needs one " +
  "of AnySearch's vertical tags.";

export function registerPrompt(ctx, hasAdvancedTools) {
  ctx.systemPrompt.section({
    name: "searchrelay",
    order: SECTION_ORDER,
    text() {
      const { search, fetch } = getRouting(ctx);
      const usage = [search && SEARCH_USAGE, fetch && FETCH_USAGE];
      return [CONTINUE_TURN, ...usage, hasAdvancedTools() && ADVANCED_TOOLS]
        .filter(Boolean)
        .join(" ");
    },
  });
}
