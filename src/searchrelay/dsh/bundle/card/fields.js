// One setting each: a label, a hint and a control that saves as soon as it changes.

import { createElement as h, useId, useRef, useState } from "react";
import { ErrorMessage, Hint } from "./controls.js";
import { useCard, useRetainedState, useTask } from "./store.js";

/** The setting `name` (dotted, as in config.toml), whose texts are under the key `text`. */
function useSetting({ name, text = name, hint }) {
  const { t, view, applyChange, announce } = useCard();
  const id = useId();
  const task = useTask(`${name}.task`);
  const [pending, setPending] = useState(null);
  const saveValue = (value, { fields, onSaved } = {}) =>
    task.runJob(async () => {
      const message = { action: "set", name, value, ...fields };
      setPending(message);
      try {
        await applyChange(message);
      } finally {
        setPending((latest) => (latest === message ? null : latest));
      }
      onSaved?.();
      announce(t("saved"));
    });
  const renderField = (control, kind) =>
    h(
      "div",
      { className: "sr-field", "data-kind": kind },
      h("label", { htmlFor: id }, t(text)),
      h(Hint, { id: `${id}hint` }, hint ?? t(`${text}.hint`)),
      control,
      h(ErrorMessage, { error: task.error }),
    );
  return {
    value: pending ? pending.value : view.settings[name],
    saveValue,
    renderField,
    error: task.error,
    controlProps: { id, "aria-describedby": `${id}hint` },
  };
}

/** `isOn` reads the setting's value; the switch saves `onValue` or `offValue`. */
export function SwitchField({ isOn = Boolean, onValue = true, offValue = false, ...setting }) {
  const { value, saveValue, renderField, controlProps } = useSetting(setting);
  const checked = isOn(value);
  const control = h("button", {
    ...controlProps,
    type: "button",
    role: "switch",
    className: "sr-switch",
    "aria-checked": checked,
    onClick: () => saveValue(checked ? offValue : onValue),
  });
  return renderField(control, "switch");
}

/** `choices` are `[value, label]` pairs. A value from the file that is not among them shows too. */
export function ChoiceField({ choices, ...setting }) {
  const { value, saveValue, renderField, controlProps } = useSetting(setting);
  const options = new Map(choices.map(([choice, label]) => [JSON.stringify(choice), label]));
  const selected = JSON.stringify(value);
  if (!options.has(selected)) options.set(selected, selected);
  const control = h(
    "select",
    {
      ...controlProps,
      className: "sr-input",
      value: selected,
      onChange: (event) => saveValue(JSON.parse(event.target.value)),
    },
    [...options].map(([key, label]) => h("option", { key, value: key }, label)),
  );
  return renderField(control);
}

// Parsers by field kind. Invalid text is sent unchanged, so that Python reports the error.
const PARSERS = {
  text: (text) => text,
  number(text) {
    const digits = text.normalize("NFKC").replace(/,(?=\d{3}\b)/g, "");
    return /^\d{1,15}$/.test(digits) ? Number(digits) : text;
  },
  list: (text) => text.split(/[\s,;，；、]+/).filter(Boolean),
};

/** Saves on Enter or on blur; blank means the default. Rejected text stays in the field. */
export function TextField({ kind = "text", placeholder, suggestions, ...setting }) {
  const { value, saveValue, renderField, error, controlProps } = useSetting(setting);
  // `{text, base}`, where `base` is the setting's value when the edit began.
  const [draft, setDraft] = useRetainedState(`${setting.name}.draft`, null);
  // Resending rejected text on blur would shift the layout under the pointer.
  const isDirty = useRef(false);
  const storedText = [value ?? []].flat().join(", ");
  function commitDraft() {
    isDirty.current = false;
    if (draft === null) return;
    if (draft.text === storedText && !error) return setDraft(null);
    const text = draft.text.trim();
    const onSaved = () => setDraft((latest) => (latest === draft ? null : latest));
    const fields = kind === "list" && { action: "edit_list", base: draft.base };
    saveValue(text || kind === "list" ? PARSERS[kind](text) : null, { fields, onSaved });
  }
  const list = suggestions && `${controlProps.id}list`;
  const input = h("input", {
    ...controlProps,
    className: "sr-input",
    value: draft?.text ?? storedText,
    placeholder,
    list,
    inputMode: kind === "number" ? "numeric" : undefined,
    autoComplete: "off",
    spellCheck: false,
    "aria-invalid": Boolean(error),
    onChange(event) {
      isDirty.current = true;
      setDraft({ text: event.target.value, base: draft ? draft.base : value });
    },
    onBlur: () => isDirty.current && commitDraft(),
    // An input method's Enter only selects a candidate.
    onKeyDown: (event) => event.key === "Enter" && !event.nativeEvent.isComposing && commitDraft(),
  });
  const options = suggestions?.map(([key, label]) => h("option", { key, value: key }, label));
  return renderField(
    h("div", { className: "sr-control" }, input, list && h("datalist", { id: list }, options)),
  );
}
