// The offer to import keys and settings from an older search plugin, and its report.

import { createElement as h, useEffect, useState } from "react";
import { ActionButton, Alert, DefinitionList, ErrorMessage } from "./controls.js";
import { sendMessage } from "./rpc.js";
import { useCard, useTask } from "./store.js";

export function ImportOffer() {
  const { t, applyChange } = useCard();
  const task = useTask();
  const [plugins, setPlugins] = useState([]);
  const [report, setReport] = useState(null);
  useEffect(() => {
    sendMessage({ action: "find_imports" }).then(({ result }) => setPlugins(result?.plugins ?? []));
  }, []);
  if (report) return h(ImportReport, report);
  if (plugins.length === 0) return null;

  const onClick = () =>
    task.runJob(async () => setReport((await applyChange({ action: "import" })).report));
  return h(
    Alert,
    {
      text: "import.offer",
      detail: plugins.join(", "),
      tone: "info",
      button: h(ActionButton, { variant: "primary", isBlocked: task.isBusy, onClick }, t("import")),
    },
    h(ErrorMessage, { error: task.error }),
  );
}

function ImportReport({ carried: imported, not_carried: skipped, plain_text_keys: keyFiles }) {
  const { t } = useCard();
  const entries = [
    [t("import.imported"), imported.join("\n")],
    [t("import.skipped"), skipped.join("\n")],
    [t("import.keyFiles"), keyFiles.join("\n")],
  ];
  return h(Alert, { text: "import.done", tone: "info" }, h(DefinitionList, { entries }));
}
