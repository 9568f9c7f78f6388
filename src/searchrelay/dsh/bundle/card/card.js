// The card: its header, and the parts below it.

import { Fragment, createElement as h, useEffect, useState } from "react";
import { Advanced, ClearEverything } from "./advanced.js";
import { Alerts } from "./alerts.js";
import { ActionButton, ErrorMessage, Hint, Tag } from "./controls.js";
import { Engines } from "./engines.js";
import { formatCount } from "./format.js";
import { ImportOffer } from "./import-offer.js";
import { Preferences } from "./preferences.js";
import { CardContext, useCard, useStore, useTask } from "./store.js";

const ANNOUNCEMENT_DURATION_MS = 3000;

export function Card({ t }) {
  const store = useStore();
  const [announcement, setAnnouncement] = useState(null);
  // A React key: incrementing it resets the open rows after everything is cleared.
  const [resetCount, setResetCount] = useState(0);
  useEffect(() => {
    const timer = announcement && setTimeout(setAnnouncement, ANNOUNCEMENT_DURATION_MS, null);
    return () => clearTimeout(timer);
  }, [announcement]);

  const { view, loadError } = store;
  const announce = (text) => setAnnouncement({ text });
  return h(
    CardContext.Provider,
    { value: { ...store, t, announce } },
    h(
      "div",
      { className: "sr-card", role: "region", "aria-label": "searchrelay" },
      h(Alerts),
      !view && !loadError && h(Hint, null, t("loading")),
      view &&
        !view.config_error &&
        h(Fragment, { key: resetCount }, h(ImportOffer), h(Header), h(Engines), h(Preferences)),
      view && h(Advanced),
      view &&
        h(ClearEverything, {
          onCleared: () => {
            setResetCount(resetCount + 1);
            store.setRetained({});
          },
        }),
      h(
        "div",
        { className: "sr-announcer", role: "status" },
        announcement && h("span", null, announcement.text),
      ),
    ),
  );
}

function Header() {
  const { t, view, host, loadError, callVendor, announce } = useCard();
  const task = useTask();
  const statuses = view.engines.map((engine) => engine.status);
  const refreshBalances = () =>
    task.runJob(async () => {
      const { notices } = await callVendor({ action: "refresh" });
      if (notices.length > 0) throw new Error(notices.join(" "));
      announce(t("refresh.done"));
    });
  return h(
    "header",
    { className: "sr-header" },
    !loadError && host.routed.search && h(ReadinessTag, { statuses }),
    h(Hint, null, t("applies")),
    statuses.some((status) => status.in_use) &&
      h(
        ActionButton,
        { isBlocked: task.isBusy, onClick: refreshBalances, title: t("refresh.hint") },
        t(task.isBusy ? "refresh.running" : "refresh"),
      ),
    h(ErrorMessage, { error: task.error }),
  );
}

function ReadinessTag({ statuses }) {
  const { t } = useCard();
  const readyCount = statuses.filter(
    ({ in_use, state }) => in_use && (state === "ready" || state === "slow"),
  ).length;
  if (readyCount > 0) return h(Tag, { tone: "success" }, formatCount(t, "ready", readyCount));
  return statuses.some((status) => status.keyless.includes("search"))
    ? h(Tag, { tone: "info" }, t("ready.keyless"))
    : h(Tag, { tone: "danger" }, t("ready.none"));
}
