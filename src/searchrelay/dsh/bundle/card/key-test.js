// The test of an engine's keys: one concurrent call per key, each shown as it completes.

import { createElement as h, useId } from "react";
import { ActionButton, ErrorMessage, Hint } from "./controls.js";
import { formatDuration, translateOr } from "./format.js";
import { useCard, useRetainedState } from "./store.js";

const KEYLESS = { id: null, number: null };

/** Maps a key's id to `{isPending}`, `{test}` or `{error}`. */
const useTestResults = (engine) => useRetainedState(`engines.${engine.id}.tests`, {});

export function KeyTest({ engine, keys }) {
  const { t, callVendor } = useCard();
  const hintId = useId();
  const [results, setResults] = useTestResults(engine);
  const isBusy = Object.values(results).some((result) => result.isPending);
  async function testKey({ id }) {
    const setResult = (result) => setResults((current) => ({ ...current, [id]: result }));
    setResult({ isPending: true });
    try {
      setResult({ test: (await callVendor({ action: "test_key", engine: engine.id, id })).test });
    } catch (error) {
      setResult({ error });
    }
  }
  const onClick = () => Promise.all((keys.length > 0 ? keys : [KEYLESS]).map(testKey));
  return h(
    "div",
    { className: "sr-field", "data-kind": "switch" },
    h("span", { className: "sr-label" }, t("test.title")),
    h(Hint, { id: hintId }, t(keys.length > 1 ? "test.hint.each" : "test.hint")),
    h(
      ActionButton,
      { isBlocked: isBusy, onClick, "aria-describedby": hintId },
      t(isBusy ? "test.running" : "test"),
    ),
    h(KeyTestResults, { engine, keys }),
  );
}

export function KeyTestResults({ engine, keys }) {
  const [results] = useTestResults(engine);
  return h(
    "div",
    { className: "sr-results", role: "status" },
    (keys.length > 0 ? keys : [KEYLESS]).map(
      ({ id, number }) => results[id] && h(KeyTestResult, { key: id, number, ...results[id] }),
    ),
  );
}

function KeyTestResult({ number, isPending, test, error }) {
  const { t } = useCard();
  if (error) return h(ErrorMessage, { error });
  const hasPassed = test?.outcome === "ok" || test?.outcome === "empty";
  const summary = [
    number !== null && t("keys.name", { n: number }),
    isPending && t("test.running"),
    test && translateOr(t, `outcome.${test.outcome}`, t("outcome.other")),
    test && formatDuration(t, test.ms),
  ];
  const hint = test && translateOr(t, `outcome.${test.outcome}.hint`, null);
  const tone = test && (hasPassed ? "success" : "danger");
  return h(
    "div",
    null,
    h("span", { className: "sr-health", "data-tone": tone }, summary.filter(Boolean).join(" · ")),
    hint && h(Hint, null, hint),
    test && !hasPassed && h(Hint, null, test.detail),
  );
}
