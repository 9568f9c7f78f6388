// An open engine row: its keys or URL, its test and its own settings.

import { createElement as h } from "react";
import { ErrorMessage, Hint } from "./controls.js";
import { ChoiceField, SwitchField, TextField } from "./fields.js";
import { KeyTest, KeyTestResults } from "./key-test.js";
import { AddKeys, KeyList, LastError } from "./keys.js";
import { useCard } from "./store.js";

const FIELDS = ["keys", "base_url", "enabled", "daily_limit", "monthly_limit", "rotate_on"];

export function EnginePanel({ engine, keys }) {
  const { t, view } = useCard();
  const { status } = engine;
  const getProps = (field) => ({ name: `engines.${engine.id}.${field}`, text: `engine.${field}` });
  const renderCap = (field) => {
    const placeholder = status[field] === null ? t("engine.noLimit") : String(status[field]);
    return h(TextField, { ...getProps(field), kind: "number", placeholder });
  };
  const canSearch = status.in_use || keys.length > 0 || status.keyless.includes("search");
  const isKeyError = status.keys.some((key) => key.last_error === status.last_error);
  const enabledProps = engine.paid
    ? { hint: t("engine.enabled.paid"), onValue: true, offValue: null }
    : { isOn: (enabled) => enabled !== false, onValue: null, offValue: false };
  const rotations = [
    [null, t("rotation.default")],
    [view.rotation.strict, t("rotation.strict")],
    [view.rotation.any, t("rotation.any")],
  ];
  return h(
    "div",
    { className: "sr-panel" },
    !isKeyError && h(LastError, { status }),
    h(KeyList, { engine }),
    engine.takes_key && h(AddKeys, { engine }),
    h(
      "div",
      null,
      getProps("base_url").name in view.settings &&
        h(TextField, { ...getProps("base_url"), placeholder: "http://localhost:8080" }),
      canSearch && h(KeyTest, { engine, keys }),
      h(SwitchField, { ...getProps("enabled"), ...enabledProps }),
      renderCap("daily_limit"),
      renderCap("monthly_limit"),
      engine.takes_key && h(ChoiceField, { ...getProps("rotate_on"), choices: rotations }),
    ),
  );
}

/** The engine's fields that could not be saved, as `[field, error]` pairs. */
export const listFieldErrors = (retained, engine) =>
  FIELDS.map((field) => [field, retained[`engines.${engine.id}.${field}.task`]?.error]).filter(
    ([, error]) => error,
  );

/** What a closed row still shows of its panel: errors, unsaved keys and test results. */
export function PanelSummary({ engine, keys }) {
  const { t, retained } = useCard();
  return h(
    "div",
    { className: "sr-summary" },
    listFieldErrors(retained, engine).map(([field, error]) =>
      h(ErrorMessage, { key: field, label: t(`engine.${field}`), error }),
    ),
    retained[`engines.${engine.id}.keys.draft`]?.trim() && h(Hint, null, t("keys.unsaved")),
    retained[`engines.${engine.id}.tests`] && h(KeyTestResults, { engine, keys }),
  );
}
