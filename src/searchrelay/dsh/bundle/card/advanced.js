// Read-only details of the installation, and the reset.

import { createElement as h, useState } from "react";
import { Collapsible, ConfirmButton, DefinitionList, ErrorMessage, Hint } from "./controls.js";
import { translateOr } from "./format.js";
import { useCard, useTask } from "./store.js";

export function Advanced() {
  const { t, view, host } = useCard();
  const [isOpen, setIsOpen] = useState(false);
  const paths = Object.entries({ ...view.paths, command: host?.command });
  const groups = {
    paths: paths.map(([key, path]) => [translateOr(t, `path.${key}`, key), path]),
    versions: Object.entries({ ...view.versions, dsh: host?.version }),
    addresses: view.engines.map((engine) => [engine.name, engine.address]),
  };
  return h(
    Collapsible,
    { title: t("advanced"), isOpen, onToggle: () => setIsOpen(!isOpen) },
    Object.entries(groups).map(([key, entries]) =>
      h(DefinitionList, { key, title: t(`advanced.${key}`), entries }),
    ),
  );
}

export function ClearEverything({ onCleared }) {
  const { t, applyChange, announce } = useCard();
  const task = useTask();
  const [keptFiles, setKeptFiles] = useState([]);
  const clearEverything = () =>
    task.runJob(async () => {
      setKeptFiles((await applyChange({ action: "clear" })).kept);
      announce(t("clear.done"));
      onCleared();
    });
  const files = keptFiles.join(", ");
  return h(
    "div",
    { className: "sr-field", "data-kind": "switch" },
    h("span", { className: "sr-label" }, t("clear.title")),
    h(Hint, null, files ? t("clear.kept", { files }) : t("clear.hint")),
    h(ConfirmButton, {
      label: t("clear"),
      confirmLabel: t("clear.confirm"),
      warning: t("clear.warning"),
      isBlocked: task.isBusy,
      onConfirm: clearEverything,
    }),
    h(ErrorMessage, { error: task.error }),
  );
}
