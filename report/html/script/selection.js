// What the reader has selected. It is kept in the address, so a reload, Back and a link all keep it.
import { edges, stretchNear } from "./stretches.js";

/** @typedef {{stretch: import("./stretches.js").Stretch | null}} Selection */

/** @type {((selection: Selection) => void)[]} */
const views = [];

/** @returns {Selection} */
export function currentSelection() {
  const words = new URLSearchParams(location.hash.slice(1));
  const from = Number(words.get("from") || 0);
  const to = Number(words.get("to") || Infinity);
  const isStretch = edges.length > 0 && from < to && from < edges[edges.length - 1].at_s && to > edges[0].at_s;
  return { stretch: isStretch ? stretchNear(from, Math.min(to, edges[edges.length - 1].at_s)) : null };
}

/** @param {Selection} selection */
function addressOf({ stretch }) {
  const address = new URL(location.href);
  address.hash = stretch ? `from=${edges[stretch.first].text}&to=${edges[stretch.end].text}` : "";
  return address.href;
}

function updateViews() {
  const selection = currentSelection();
  views.forEach((view) => view(selection));
}

/** @param {Partial<Selection>} change */
export function changeSelection(change) {
  const address = addressOf({ ...currentSelection(), ...change });
  if (address !== location.href) history.pushState(null, "", address);
  updateViews();
}

/**
 * The view is called now, and after each change.
 * @param {(selection: Selection) => void} view
 */
export function followSelection(view) {
  views.push(view);
  view(currentSelection());
}

/**
 * Does what a link to it would, but keeps the selection in the address.
 * @param {HTMLElement} target
 * @param {Partial<Selection>} change
 */
export function jumpTo(target, change = {}) {
  history.pushState(null, "", addressOf({ ...currentSelection(), ...change }));
  updateViews();
  target.tabIndex = -1;
  target.focus({ preventScroll: true });
  target.scrollIntoView();
}

addEventListener("popstate", updateViews);
