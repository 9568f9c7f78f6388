// The settings that apply to all engines.

import { Fragment, createElement as h } from "react";
import { Section } from "./controls.js";
import { ChoiceField, SwitchField, TextField } from "./fields.js";
import { useCard } from "./store.js";

// Only suggestions: any code may be typed.
const REGIONS = ["cn", "hk", "tw", "us", "gb", "jp", "kr", "sg", "de", "fr"];
const LANGUAGES = ["zh-cn", "zh-tw", "en", "ja", "ko", "de", "fr", "es", "ru"];

export function Preferences() {
  const { t, view } = useCard();
  const listSuggestions = (type, codes) => {
    const names = new Intl.DisplayNames(t("locale"), { type });
    return codes.map((code) => [code, names.of(code.toUpperCase())]);
  };
  const renderChoice = (name, values, props) =>
    h(ChoiceField, {
      name,
      choices: values.map((value) => [value, t(`${name}.${value ?? "any"}`)]),
      ...props,
    });
  const strategy = view.settings["routing.strategy"];
  const isFetchEnabled = view.settings["fetch.enabled"];
  const hasFetcher = view.settings["fetch.local"] || view.settings["fetch.engines"];
  const { strict } = view.rotation;

  return h(
    Fragment,
    null,
    h(
      Section,
      { title: t("search") },
      h(TextField, { name: "search.count", kind: "number" }),
      h(TextField, { name: "search.read", kind: "number" }),
      h(TextField, {
        name: "search.region",
        placeholder: t("unset"),
        suggestions: [["intl", t("search.region.intl")], ...listSuggestions("region", REGIONS)],
      }),
      h(TextField, {
        name: "search.language",
        placeholder: t("unset"),
        suggestions: listSuggestions("language", LANGUAGES),
      }),
      renderChoice("search.freshness", [null, "day", "week", "month", "year"]),
      h(TextField, { name: "search.sites", kind: "list", placeholder: t("unset") }),
      h(TextField, { name: "search.exclude_sites", kind: "list", placeholder: t("none") }),
    ),
    h(
      Section,
      { title: t("routing") },
      renderChoice("routing.strategy", ["hedge", "fallback", "race", "merge"], {
        hint: t(`routing.strategy.${strategy}.hint`),
      }),
      ["race", "merge"].includes(strategy) &&
        h(ChoiceField, { name: "routing.width", choices: [2, 3, 4].map((n) => [n, n]) }),
      renderChoice("routing.keyless", ["auto", "last", "never"]),
      h(SwitchField, {
        name: "routing.rotate_on",
        isOn: (errorKinds) => String(errorKinds) === String(strict),
        onValue: strict,
        offValue: null,
      }),
    ),
    h(
      Section,
      { title: t("tools") },
      h(SwitchField, { name: "fetch.enabled" }),
      isFetchEnabled && h(SwitchField, { name: "fetch.local" }),
      isFetchEnabled &&
        h(SwitchField, { name: "fetch.engines", hint: hasFetcher ? null : t("fetch.noFetcher") }),
      isFetchEnabled &&
        h(TextField, { name: "fetch.allow_private", kind: "list", placeholder: t("none") }),
      h(SwitchField, { name: "dsh.advanced_tools" }),
      h(TextField, { name: "network.proxy", placeholder: t("network.proxy.unset") }),
    ),
  );
}
