// The states that a thread's time is divided into, and bars of them.
import { data } from "./data.js";
import { element } from "./dom.js";

/** So many styles are in style.css. */
const STATE_STYLES = 10;

/** Those that the tables of ranks and threads have. */
export const shownStates = data.states.filter((state) => state.is_shown);

/** @param {{number: number}} state */
export function stateClass(state) {
  return `state-${state.number % STATE_STYLES}`;
}

/** @param {{className: string, fraction: number}[]} parts */
export function stackedBar(parts) {
  return element("div", "stack", parts.map(({ className, fraction }) => {
    const part = element("span", className);
    part.style.flex = `0 0 ${Math.min(100, 100 * fraction) || 0}%`;
    return part;
  }));
}

/**
 * @param {number[]} seconds One for each of the shown states.
 * @param {number} longest The seconds of a bar that fills its room.
 */
export function stateBar(seconds, longest) {
  return stackedBar(shownStates.map((state, index) =>
    ({ className: stateClass(state), fraction: seconds[index] / longest })));
}

/**
 * A label, a bar and figures, on one line.
 * @param {import("./dom.js").Child} label
 * @param {string} className
 * @param {number} fraction
 * @param {string[]} figures
 * @param {number | null} tick Where to draw a line across the bar, as a fraction.
 */
export function gauge(label, className, fraction, figures, tick = null) {
  const bar = stackedBar([{ className, fraction }]);
  if (tick !== null) {
    bar.classList.add("ticked");
    bar.style.setProperty("--tick", `${Math.min(100, 100 * tick)}%`);
  }
  return element("div", "gauge",
    [element("span", "", [label]), bar, ...figures.map((figure) => element("span", "", [figure]))]);
}

export function legend() {
  return element("div", "legend", shownStates.map((state) =>
    element("span", "", [element("span", `swatch ${stateClass(state)}`), state.label])));
}
