// Conditions that stop searchrelay from working, each with a hint.

import { Fragment, createElement as h, useState } from "react";
import { ActionButton, Alert, ErrorMessage } from "./controls.js";
import { translateError } from "./format.js";
import { useCard, useTask } from "./store.js";

export function Alerts() {
  const { view, host, loadError } = useCard();
  const notices = view?.notices.join("\n");
  return h(
    Fragment,
    null,
    loadError && h(LoadErrorAlert, loadError),
    host && !host.routed.search && h(SearchRoutingAlert),
    // Another fetch provider may be the user's choice, so the card does not offer to replace it.
    host?.routed.search &&
      !host.routed.fetch &&
      h(RetryAlert, { text: "alert.fetch", command: "- id: web", tone: "warning" }),
    !loadError && view?.config_error && h(ConfigErrorAlert),
    notices && h(DoctorAlert, { text: "alert.notice", detail: notices, tone: "warning" }),
  );
}

function LoadErrorAlert({ kind, message, data }) {
  const { t, host } = useCard();
  switch (kind) {
    case "installing":
      return h(Alert, { text: "alert.installing", detail: t(`step.${data.step}`), tone: "info" });
    case "no_python":
      return h(RetryAlert, { text: "alert.noPython", command: "https://docs.astral.sh/uv/" });
    case "install_failed":
      return h(RetryAlert, { text: "alert.installFailed", detail: data.cause });
    case "python":
      return host.command === "searchrelay"
        ? h(RetryAlert, {
            text: "alert.python",
            detail: data.cause,
            command: "searchrelay dsh install",
          })
        : h(RetryAlert, { text: "alert.environment", detail: data.cause });
    case "unreachable":
      return h(RetryAlert, { text: "alert.unreachable", detail: message });
    default:
      return h(DoctorAlert, { text: "alert.error", detail: message });
  }
}

/** Python's English message names the file, and the translation follows it. */
function ConfigErrorAlert() {
  const { t, view } = useCard();
  const translation = t("language") !== "en" && translateError(t, view.error_data);
  const detail = [view.config_error, translation].filter(Boolean).join("\n");
  return h(RetryAlert, { text: "alert.files", detail });
}

function RetryAlert(props) {
  const { t, reloadView } = useCard();
  const task = useTask();
  const onClick = () => task.runJob(() => reloadView("retry"));
  const button = h(ActionButton, { isBlocked: task.isBusy, onClick }, t("alert.retry"));
  return h(Alert, { ...props, button });
}

function DoctorAlert(props) {
  const { host } = useCard();
  return h(RetryAlert, { ...props, command: host?.command && `${host.command} doctor` });
}

function SearchRoutingAlert() {
  const { t, view, applyChange } = useCard();
  const task = useTask();
  const [changes, setChanges] = useState(null);
  if (changes) {
    return h(RetryAlert, { text: "alert.restart", detail: changes.join("\n"), tone: "warning" });
  }
  const onClick = () =>
    task.runJob(async () => setChanges((await applyChange({ action: "restore_routing" })).changes));
  const button = h(ActionButton, { isBlocked: task.isBusy || !view, onClick }, t("alert.route"));
  return h(Alert, { text: "alert.search", button }, h(ErrorMessage, { error: task.error }));
}
