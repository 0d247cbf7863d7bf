// The stretches that can be selected, and their figures, which report/html/stretches.c worked out.
import { data, sum, unpacked } from "./data.js";

/** @typedef {{first: number, end: number}} Stretch From one of the edges to a later one. */

export const edges = data.timeline ? data.timeline.edges : [];

/** @param {number} seconds */
export function edgeNear(seconds) {
  const distances = edges.map((edge) => Math.abs(edge.at_s - seconds));
  return distances.indexOf(Math.min(...distances));
}

/**
 * It is at least one step long. Null if it would be all of the page's time.
 * @param {number} fromSeconds
 * @param {number} toSeconds
 * @returns {Stretch | null}
 */
export function stretchNear(fromSeconds, toSeconds) {
  let [first, end] = [fromSeconds, toSeconds].map(edgeNear).sort((a, b) => a - b);
  if (first === end) {
    const liesBefore = first > 0 && (end === edges.length - 1 || fromSeconds + toSeconds < 2 * edges[end].at_s);
    [first, end] = liesBefore ? [first - 1, end] : [first, end + 1];
  }
  return end - first < edges.length - 1 ? { first, end } : null;
}

/** @param {Stretch} stretch */
export function stretchName({ first, end }) {
  return `${edges[first].text} s to ${edges[end].text} s`;
}

/**
 * @param {any[]} shared
 * @param {any[]} packed As in report/html/cost_tables.h.
 * @returns {import("./data.js").Table}
 */
function costTable(shared, [head, ...rows]) {
  return { ...shared[head], rows: rows.map(([names, ...figures]) => [...shared[names], ...figures]) };
}

/**
 * Null if nothing was profiled in it.
 * @param {import("./data.js").Timeline} timeline
 * @param {Stretch} stretch
 */
export function figuresIn(timeline, { first, end }) {
  const pair = end * (end - 1) / 2 + first;
  const index = unpacked(timeline.places_index)[pair];
  if (index === null) return null;
  const places = timeline.places[index];
  const steps = edges.slice(first + 1, end + 1);
  return {
    states: timeline.states.map((state) =>
      ({ ...state, time_s: sum(steps.map((step) => step.state_ns[state.number])) / 1e9, waiting_s: 0 })),
    efficiency: Object.fromEntries(Object.entries(timeline.efficiency).map(([field, series]) => {
      const millionths = unpacked(series)[pair];
      return [field, millionths === null ? null : millionths / 1e6];
    })),
    placesName: `${places.from} s to ${places.to} s`,
    tables: places.tables.map((packed) => costTable(timeline.shared, packed)),
  };
}
