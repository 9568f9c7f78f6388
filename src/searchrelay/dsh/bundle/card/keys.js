// An engine's keys. The page knows a stored key only by an opaque id.

import { createElement as h, useId, useRef } from "react";
import { ActionButton, ConfirmButton, ErrorMessage, Hint, Tag } from "./controls.js";
import { formatCount, formatTimestamp, translateOr } from "./format.js";
import { useCard, useRetainedState, useTask } from "./store.js";
import { getKeyQuota, Health, QuotaMeter, renderUsage } from "./usage.js";

/** `status` is that of an engine or a key. Release 0.1.0 stored an error without kind or time. */
export function LastError({ status }) {
  const { t } = useCard();
  const { last_error_kind: kind, last_error_status: httpStatus, last_error_at: timestamp } = status;
  if (!status.last_error) return null;
  const parts = [
    kind ? translateOr(t, `outcome.${kind}`, kind) : status.last_error,
    httpStatus && `HTTP ${httpStatus}`,
    timestamp && formatTimestamp(t, timestamp),
  ];
  return h(Hint, null, t("lastError", { error: parts.filter(Boolean).join(" · ") }));
}

export function KeyList({ engine }) {
  const { t, applyChange, announce } = useCard();
  const task = useTask();
  const list = useRef(null);
  const { keys } = engine.status;
  const removeKey = ({ id, number }) =>
    task.runJob(async () => {
      // The pressed button is about to be removed.
      list.current.closest(".sr-panel").querySelector("textarea").focus();
      await applyChange({ action: "remove_key", engine: engine.id, id });
      announce(t("keys.deleted", { n: number }));
    });
  if (keys.length === 0 && !task.error) return null;
  return h(
    "div",
    { ref: list },
    keys.map((status) =>
      h(KeyRow, {
        key: status.id,
        status,
        isOnlyKey: keys.length === 1,
        isBusy: task.isBusy,
        removeKey,
      }),
    ),
    h(ErrorMessage, { error: task.error }),
  );
}

function KeyRow({ status, isOnlyKey, isBusy, removeKey }) {
  const { t } = useCard();
  const isStored = status.number !== null;
  const name = isStored ? t("keys.name", { n: status.number }) : t("keys.none");
  return h(
    "div",
    { className: "sr-key", role: "group", "aria-label": name },
    h(
      "div",
      { className: "sr-row-text" },
      h(
        "div",
        { className: "sr-line" },
        h("span", { className: "sr-label" }, name),
        h(Health, { state: status.state }),
        status.current && !isOnlyKey && h(Tag, null, t("keys.current")),
      ),
      h(Hint, null, renderUsage(t, status)),
      h(LastError, { status }),
    ),
    h(QuotaMeter, { quota: getKeyQuota(status) }),
    isStored &&
      h(ConfirmButton, {
        variant: "ghost",
        label: t("keys.delete"),
        confirmLabel: t("keys.delete.confirm"),
        isBlocked: isBusy,
        onConfirm: () => removeKey(status),
      }),
  );
}

export function AddKeys({ engine }) {
  const { t, applyChange, announce } = useCard();
  const task = useTask(`engines.${engine.id}.keys.task`);
  const id = useId();
  const [text, setText] = useRetainedState(`engines.${engine.id}.keys.draft`, "");
  const saveKeys = () =>
    task.runJob(async () => {
      const { added } = await applyChange({ action: "add_keys", engine: engine.id, text });
      setText((latest) => (latest === text ? "" : latest));
      announce(added > 0 ? formatCount(t, "keys.added", added) : t("keys.added.none"));
    });
  return h(
    "div",
    { className: "sr-add" },
    h("textarea", {
      className: "sr-input",
      rows: 2,
      value: text,
      placeholder: t("keys.paste"),
      "aria-label": t("keys.paste"),
      "aria-describedby": id,
      "aria-invalid": Boolean(task.error),
      // A browser's spelling check may send the text to a server.
      spellCheck: false,
      autoComplete: "off",
      autoCapitalize: "off",
      onChange: (event) => setText(event.target.value),
    }),
    h(Hint, { id }, t("keys.hint")),
    h(
      ActionButton,
      { variant: "primary", isBlocked: task.isBusy || !text.trim(), onClick: saveKeys },
      t("keys.save"),
    ),
    h(ErrorMessage, { error: task.error }),
  );
}
