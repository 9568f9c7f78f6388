// Moving a row of a list by its handle: with a mouse, a finger or the arrow keys.

import { useState } from "react";

/**
 * `onMove(from, to)` receives indices in a list of `length` rows. Returns the props for a row and
 * for its handle, by index.
 */
export function useReorder(length, onMove) {
  const [drag, setDrag] = useState(null);
  const moveRow = (from, to) => to !== from && to >= 0 && to < length && onMove(from, to);

  const getHandleProps = (from) => ({
    onKeyDown(event) {
      const to = { ArrowUp: from - 1, ArrowDown: from + 1, Home: 0, End: length - 1 }[event.key];
      if (event.key === "Escape" && drag) setDrag(null);
      else if (to === undefined || drag) return;
      else moveRow(from, to);
      event.preventDefault();
    },
    onPointerDown(event) {
      if (event.button !== 0) return;
      event.currentTarget.setPointerCapture(event.pointerId);
      const rows = [...event.currentTarget.closest("ol").children].map((row) => ({
        top: row.offsetTop,
        bottom: row.offsetTop + row.offsetHeight,
      }));
      setDrag({ rows, from, to: from, start: getPointerY(event), shift: 0 });
    },
    onPointerMove(event) {
      if (drag) setDrag(updateDrag(drag, getPointerY(event)));
    },
    onPointerUp(event) {
      if (drag) moveRow(from, updateDrag(drag, getPointerY(event)).to);
    },
    onLostPointerCapture: () => setDrag(null),
  });

  const getRowProps = (index) =>
    drag && {
      "data-drag": index === drag.from ? "dragged" : "displaced",
      style: { transform: `translateY(${getRowOffset(drag, index)}px)` },
    };

  return { getHandleProps, getRowProps };
}

// Relative to the list, so that scrolling during a drag does not affect it.
const getPointerY = (event) =>
  event.clientY - event.currentTarget.closest("ol").getBoundingClientRect().top;

/** The dragged row passes another once its leading edge crosses that row's middle. */
function updateDrag(drag, pointerY) {
  const { rows, from, start } = drag;
  const dragged = rows[from];
  const shift = Math.min(
    Math.max(pointerY - start, rows[0].top - dragged.top),
    rows.at(-1).bottom - dragged.bottom,
  );
  const getMidpoint = (row) => (row.top + row.bottom) / 2;
  const passedAbove = rows.slice(0, from).filter((row) => dragged.top + shift < getMidpoint(row));
  const passedBelow = rows
    .slice(from + 1)
    .filter((row) => dragged.bottom + shift > getMidpoint(row));
  return { ...drag, shift, to: from - passedAbove.length + passedBelow.length };
}

function getRowOffset({ rows, from, to, shift }, index) {
  if (index === from) return shift;
  const rowPitch = rows[from].bottom - rows[from].top + rows[1].top - rows[0].bottom;
  if (index >= to && index < from) return rowPitch;
  return index <= to && index > from ? -rowPitch : 0;
}
