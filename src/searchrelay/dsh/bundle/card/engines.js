// The two lists of engines: those in use, in call order, and the others.

import { Fragment, createElement as h, useState } from "react";
import { Collapsible, ErrorMessage, Hint, Icon, Section } from "./controls.js";
import { listFieldErrors } from "./engine-panel.js";
import { EngineRow } from "./engine-row.js";
import { useReorder } from "./reorder.js";
import { useCard, useTask } from "./store.js";

export function Engines() {
  const { t, view, retained } = useCard();
  // Kept here, so that a row stays open when it moves from one list to the other.
  const [openId, setOpenId] = useState(null);
  const [isOthersExpanded, setIsOthersExpanded] = useState(false);
  const inUse = view.engines.filter((engine) => engine.status.in_use);
  const others = view.engines.filter((engine) => !engine.status.in_use);
  const isOtherRowOpen = others.some((engine) => engine.id === openId);
  const showsOthers = isOthersExpanded || isOtherRowOpen;

  const renderRow = (engine, props) =>
    h(EngineRow, {
      key: engine.id,
      engine,
      isOpen: engine.id === openId,
      onToggle: () => {
        setIsOthersExpanded(showsOthers);
        setOpenId(engine.id === openId ? null : engine.id);
      },
      ...props,
    });
  function toggleOthers() {
    setIsOthersExpanded(!showsOthers);
    if (isOtherRowOpen) setOpenId(null);
  }

  const renderList = (engines) =>
    engines.length > 0 &&
    h(
      "ul",
      { className: "sr-rows" },
      engines.map((engine) => renderRow(engine)),
    );
  const withErrors = others.filter((engine) => listFieldErrors(retained, engine).length > 0);

  return h(
    Fragment,
    null,
    h(CallOrder, { inUse, others, renderRow }),
    h(
      Collapsible,
      {
        title: t("others", { n: others.length }),
        isOpen: showsOthers,
        onToggle: toggleOthers,
        collapsedContent: renderList(withErrors),
      },
      renderList(others),
    ),
  );
}

function CallOrder({ inUse, others, renderRow }) {
  const { t, applyChange, previewOrder, announce } = useCard();
  const task = useTask();
  const { getHandleProps, getRowProps } = useReorder(inUse.length, (from, to) => {
    const reordered = inUse.toSpliced(from, 1).toSpliced(to, 0, inUse[from]);
    previewOrder([...reordered, ...others]);
    // A relative move, so that Python can apply it to an order that has changed since this view.
    const before = reordered[to + 1]?.id ?? null;
    task.runJob(async () => {
      await applyChange({ action: "move_engine", engine: inUse[from].id, before });
      announce(t("order.moved", { name: inUse[from].name, n: to + 1 }));
    });
  });

  const renderHandle = (engine, index) =>
    h(
      "button",
      {
        type: "button",
        className: "sr-handle",
        "aria-label": t("order.handle", { name: engine.name, n: index + 1 }),
        ...getHandleProps(index),
      },
      h(Icon, { name: "grip" }),
      index + 1,
    );
  const rows = inUse.map((engine, index) =>
    renderRow(engine, { handle: renderHandle(engine, index), ...getRowProps(index) }),
  );
  return h(
    Section,
    { title: t("order"), aside: rows.length > 1 && h(Hint, null, t("order.hint")) },
    rows.length > 0
      ? h("ol", { className: "sr-rows" }, rows)
      : h("p", { className: "sr-empty" }, t("order.empty")),
    h(ErrorMessage, { error: task.error }),
  );
}
