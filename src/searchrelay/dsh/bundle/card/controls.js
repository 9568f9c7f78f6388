// Basic components in dsh's style. Its own Switch, Tag and icons differ between 0.1 and 0.2.

import { Button } from "@deepseek-ai/dsh-client-ui-primitives";
import { Fragment, createElement as h, useId, useState } from "react";
import { formatError } from "./format.js";
import { useCard } from "./store.js";

const ICONS = {
  chevron: "m6 4 4 4-4 4",
  grip: "M6 4h0M10 4h0M6 8h0M10 8h0M6 12h0M10 12h0",
  external: "M5.5 10.5l5-5M6 5h5v5",
};

export const Icon = ({ name }) =>
  h(
    "svg",
    { className: "sr-icon", "data-icon": name, viewBox: "0 0 16 16", "aria-hidden": true },
    h("path", { d: ICONS[name] }),
  );

export const Tag = ({ tone, children }) =>
  h("span", { className: "sr-tag", "data-tone": tone }, children);

export const Hint = ({ id, children }) => h("p", { id, className: "sr-hint" }, children);

/** Short phrases in a line, which wraps between them rather than inside one. */
export const renderPhrases = (...parts) =>
  parts.filter(Boolean).map((part) => h("span", { key: part, className: "sr-phrase" }, part));

export function ErrorMessage({ error, label }) {
  const { t } = useCard();
  if (!error) return null;
  const text = formatError(t, error);
  const content = label ? t("notSaved", { label, error: text }) : text;
  return h("p", { className: "sr-error", role: "alert" }, content);
}

/** A banner. `text` is the locale key of its title, and `${text}.hint` that of its hint. */
export function Alert({ text, detail, command, button, tone = "danger", children }) {
  const { t } = useCard();
  return h(
    "div",
    { className: "sr-alert", role: tone === "info" ? "status" : "alert", "data-tone": tone },
    h(
      "div",
      { className: "sr-row-text" },
      h("strong", null, t(text)),
      detail && h("p", { className: "sr-detail" }, detail),
      h("p", null, t(`${text}.hint`), command && " ", command && h("code", null, command)),
      children,
    ),
    button,
  );
}

/** `entries` are `[term, value]` pairs. Those with an empty value are omitted. */
export function DefinitionList({ title, entries }) {
  const items = entries
    .filter(([, value]) => value)
    .map(([key, value]) => h(Fragment, { key }, h("dt", null, key), h("dd", null, value)));
  if (items.length === 0) return null;
  return h(
    "div",
    { className: "sr-definitions" },
    title && h("h5", { className: "sr-label" }, title),
    h("dl", null, items),
  );
}

/** A button that keeps the keyboard's focus while it is `isBlocked`, as a disabled one would not. */
export const ActionButton = ({ isBlocked, onClick, ...props }) =>
  h(Button, {
    variant: "outline",
    size: "sm",
    "aria-disabled": Boolean(isBlocked),
    onClick: (event) => isBlocked || onClick(event),
    ...props,
  });

/** Acts on a second click, except that of a double click. Shows `warning` between the two. */
export function ConfirmButton({ label, confirmLabel, warning, onConfirm, ...props }) {
  const [isArmed, setIsArmed] = useState(false);
  function onClick(event) {
    if (event.detail > 1) return;
    setIsArmed(!isArmed);
    if (isArmed) onConfirm();
  }
  const button = h(
    ActionButton,
    {
      ...props,
      "data-danger": isArmed ? "armed" : "idle",
      onClick,
      onBlur: () => setIsArmed(false),
      // Enter held down would otherwise click twice.
      onKeyDown: (event) => event.repeat && event.preventDefault(),
    },
    isArmed ? confirmLabel : label,
  );
  const alert = isArmed && warning && h("p", { className: "sr-error", role: "alert" }, warning);
  return h(Fragment, null, button, alert);
}

export function Section({ title, aside, children }) {
  const id = useId();
  return h(
    "section",
    { className: "sr-section", "aria-labelledby": id },
    h("div", { className: "sr-section-head" }, h("h4", { id }, title), aside),
    children,
  );
}

export function Collapsible({ title, isOpen, onToggle, children, collapsedContent }) {
  const toggle = h(
    "button",
    { type: "button", className: "sr-toggle", "aria-expanded": isOpen, onClick: onToggle },
    title,
    h(Icon, { name: "chevron" }),
  );
  return h(Section, { title: toggle }, isOpen ? children : collapsedContent);
}
