// One engine's summary, and its panel when the row is open.

import { createElement as h, useLayoutEffect, useRef } from "react";
import { Hint, Icon, renderPhrases, Tag } from "./controls.js";
import { EnginePanel, PanelSummary } from "./engine-panel.js";
import { formatCount, formatDuration } from "./format.js";
import { useCard } from "./store.js";
import { formatCooldown, Health, QuotaMeter, sumQuotas } from "./usage.js";

export function EngineRow({ engine, isOpen, onToggle, handle, ...attributes }) {
  const { t } = useCard();
  const { status } = engine;
  const toggle = useRef(null);
  // A row that is open when it appears has just changed lists, and the focus should follow it
  // before the next key press can arrive.
  const wasOpenOnMount = useRef(isOpen);
  useLayoutEffect(() => {
    if (wasOpenOnMount.current && document.activeElement === document.body) toggle.current.focus();
  }, []);

  const keys = listStoredKeys(engine);
  const tier = engine.free_tier[t("language")];
  const phrases = renderPhrases(
    keys.length > 0 && formatCount(t, "keys.count", keys.length),
    engine.takes_key ? t("engine.freeTier", { tier }) : tier,
    status.usual_ms !== null && t("engine.median", { time: formatDuration(t, status.usual_ms) }),
    formatCooldown(t, status),
  );
  const name = h(
    "button",
    {
      ref: toggle,
      type: "button",
      className: "sr-name",
      "aria-expanded": isOpen,
      onClick: onToggle,
    },
    engine.name,
  );
  return h(
    "li",
    { className: "sr-row", "aria-label": engine.name, ...attributes },
    h(
      "div",
      { className: "sr-row-head" },
      handle,
      h(
        "div",
        { className: "sr-row-text" },
        h(
          "div",
          { className: "sr-line" },
          name,
          engine.operations.map((key) => h(Tag, { key }, t(`operation.${key}`))),
          engine.paid && h(Tag, { tone: "warning" }, t("engine.paid")),
        ),
        h(Hint, null, phrases, engine.key_url && h(KeyLink, { engine })),
      ),
      h(
        "div",
        { className: "sr-row-state" },
        h(EngineHealth, { engine, keys }),
        status.in_use && h(QuotaMeter, { quota: sumQuotas(status.keys) }),
      ),
      h(Icon, { name: "chevron" }),
    ),
    h(isOpen ? EnginePanel : PanelSummary, { engine, keys }),
  );
}

// A route that takes no key is tracked too, with no number.
const listStoredKeys = (engine) => engine.status.keys.filter((key) => key.number !== null);

function KeyLink({ engine }) {
  const { t } = useCard();
  return h(
    "a",
    { className: "sr-link", href: engine.key_url, target: "_blank", rel: "noopener noreferrer" },
    t("engine.getKey"),
    h(Icon, { name: "external" }),
  );
}

function EngineHealth({ engine, keys }) {
  const { t, view } = useCard();
  const { in_use, keyless, state } = engine.status;
  if (in_use && state === "ready") {
    const rejectedCount = keys.filter((key) => key.state === "rejected").length;
    const usableCount = keys.filter((key) => key.usable).length;
    if (rejectedCount > 0) {
      return h(Health, { state: "rejected", text: formatCount(t, "keys.rejected", rejectedCount) });
    }
    if (usableCount < keys.length) {
      const text = t("keys.usable", { n: usableCount, total: keys.length });
      return h(Health, { state: "capped", text });
    }
  }
  if (in_use) return h(Health, { state });
  if (keyless.length > 0) return h(Health, { state: state === "ready" ? "keyless" : state });
  const isDisabled = keys.length > 0 || view.settings[`engines.${engine.id}.enabled`] === false;
  return isDisabled && h(Health, { state: "off" });
}
