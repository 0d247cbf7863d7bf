// Pointing at pictures, and selecting in the timeline, by mouse, touch or keys.
import { currentSelection, selectStretch } from "./selection.js";
import { edgeNear, edges, stretchNear } from "./stretches.js";

/** @typedef {import("./stretches.js").Stretch} Stretch */
/**
 * @typedef {object} Plot
 * @property {HTMLElement} area
 * @property {(across: number) => number} secondsAt Of a fraction of the width.
 * @property {(seconds: number, pixelsDown: number) => void} pointAt
 * @property {(columns: number, lanes: number) => number} movePoint Gives the seconds at which it then is.
 * @property {(stretch: Stretch | null) => void} outline
 * @property {() => void} pin Keeps the point, so that the pointer can go to the links among its figures.
 * @property {() => void} returnToPin
 */

/** A shorter move is a tap. */
const LEAST_DRAG_PIXELS = 5;

/** @type {Record<string, number[]>} Columns and rows. */
const KEY_MOVES = {
  ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1],
  Home: [-Infinity, 0], End: [Infinity, 0],
};

/**
 * @param {HTMLElement} area
 * @param {(columns: number, rows: number, event: KeyboardEvent) => void} move
 */
export function followArrows(area, move) {
  area.addEventListener("keydown", (event) => {
    if (!(event.key in KEY_MOVES) || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    const [columns, rows] = KEY_MOVES[event.key];
    move(columns, rows, event);
  });
}

/** @param {Plot} plot */
export function followPointer({ area, secondsAt, pointAt, outline, pin, returnToPin }) {
  /** @type {{x: number, seconds: number, isDrag: boolean} | null} */
  let press = null;

  /** @param {PointerEvent} event */
  function point(event) {
    const box = area.getBoundingClientRect();
    const seconds = secondsAt(Math.max(0, Math.min(1, (event.clientX - box.left) / box.width)));
    pointAt(seconds, event.clientY - box.top);
    return seconds;
  }

  area.addEventListener("pointerdown", (event) => {
    if (event.button !== 0 || !event.isPrimary) return;
    area.setPointerCapture(event.pointerId);
    press = { x: event.clientX, seconds: point(event), isDrag: false };
  });
  area.addEventListener("pointermove", (event) => {
    const seconds = point(event);
    if (press && Math.abs(event.clientX - press.x) >= LEAST_DRAG_PIXELS) press.isDrag = true;
    if (press && press.isDrag) outline(stretchNear(press.seconds, seconds));
  });
  area.addEventListener("pointerup", (event) => {
    if (press && press.isDrag) selectStretch(stretchNear(press.seconds, point(event)));
    else if (press) pin();
    press = null;
  });
  area.addEventListener("pointerleave", returnToPin);
  area.addEventListener("pointercancel", () => {
    press = null;
    outline(currentSelection().stretch);
  });
}

/**
 * With Shift, the keys move one end of a stretch from edge to edge. Letting go of Shift selects it.
 * @param {Plot} plot
 */
export function followKeys({ area, movePoint, outline }) {
  /** @type {{anchor: number, reach: number} | null} */
  let held = null;
  const heldStretch = () => (held && held.anchor !== held.reach
    ? stretchNear(edges[held.anchor].at_s, edges[held.reach].at_s) : null);

  /** @param {number} steps */
  function extend(steps) {
    const anchor = held ? held.anchor : edgeNear(movePoint(0, 0));
    held = { anchor, reach: Math.max(0, Math.min(edges.length - 1, (held ? held.reach : anchor) + steps)) };
    outline(heldStretch());
  }

  function release() {
    if (!held) return;
    const stretch = heldStretch();
    held = null;
    selectStretch(stretch);
  }

  area.addEventListener("keydown", (event) => {
    if (event.key === "Escape") {
      held = null;
      selectStretch(null);
    }
  });
  followArrows(area, (columns, lanes, event) =>
    (event.shiftKey && columns ? extend(columns) : movePoint(columns, lanes)));
  area.addEventListener("keyup", (event) => event.key === "Shift" && release());
  area.addEventListener("focus", () => movePoint(0, 0));
  area.addEventListener("blur", release);
}
