// The state of an engine or a key, and its remaining quota.

import { createElement as h } from "react";
import { renderPhrases } from "./controls.js";
import { formatNumber, formatTimestamp, translateOr } from "./format.js";
import { useCard } from "./store.js";

const LOW_QUOTA_RATIO = 0.1;

// The keys are the serialized states of types/status.py, and the card's own "keyless".
const TONES = {
  ready: "success",
  keyless: "success",
  slow: "warning",
  resting: "warning",
  rate_limited: "warning",
  spent: "warning",
  capped: "warning",
  rejected: "danger",
  unavailable: "danger",
};

export function Health({ state, text }) {
  const { t } = useCard();
  const props = { className: "sr-health", "data-tone": TONES[state] };
  return h("span", props, text ?? t(`state.${state}`));
}

/** The quota of one key, or null if it is unknown. A rejected key has none. */
export function getKeyQuota({ state, left: remaining, total, unit }) {
  return state === "rejected" || remaining === null ? null : { remaining, total, unit };
}

/** The usable quota of all keys, or null unless each reports its quota in the same unit. */
export function sumQuotas(keys) {
  const accepted = keys.filter((key) => key.state !== "rejected");
  const unit = accepted[0]?.unit;
  if (!unit || !accepted.every((key) => getKeyQuota(key)?.total && key.unit === unit)) return null;
  return {
    remaining: accepted.reduce((sum, key) => sum + (key.usable ? key.left : 0), 0),
    total: accepted.reduce((sum, key) => sum + key.total, 0),
    unit,
  };
}

export function QuotaMeter({ quota }) {
  const { t } = useCard();
  if (!quota?.total) return null;
  const ratio = Math.min(Math.max(quota.remaining / quota.total, 0), 1);
  const text = formatQuota(t, quota);
  return h(
    "span",
    {
      className: "sr-meter",
      role: "meter",
      title: text,
      "aria-label": text,
      "aria-valuenow": Math.round(ratio * 100),
      "data-tone": ratio < LOW_QUOTA_RATIO ? "warning" : undefined,
    },
    h("span", { style: { width: `${ratio * 100}%` } }),
  );
}

function formatQuota(t, { remaining, total, unit }) {
  return t(total === null ? "usage.remaining" : "usage.remainingOf", {
    remaining: formatNumber(t, remaining),
    total: formatNumber(t, total),
    unit: translateOr(t, `unit.${unit}`, unit),
  });
}

export const formatCooldown = (t, { cooldown_until: timestamp }) =>
  timestamp !== null && t("usage.cooldown", { when: formatTimestamp(t, timestamp) });

export function renderUsage(t, key) {
  const quota = getKeyQuota(key);
  return renderPhrases(
    t(`usage.${key.window}`, { n: formatNumber(t, key.used) }),
    quota && formatQuota(t, quota),
    key.resets_at !== null && t("usage.resets", { when: formatTimestamp(t, key.resets_at) }),
    formatCooldown(t, key),
  );
}
