// The stretches that can be selected, and what report/html/stretches.c worked out.
import { data, unpacked } from "./data.js";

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
 * The figure of a series that has one for each pair of edges.
 * @param {import("./data.js").Series} series
 * @param {Stretch} stretch
 */
function figureOfPair(series, { first, end }) {
  return unpacked(series)[end * (end - 1) / 2 + first];
}

/**
 * The coarse bins that its sites and code are of. There are none if nothing was profiled in it.
 * @param {Stretch} stretch
 */
export function coarseBinsOf(stretch) {
  const timeline = /** @type {import("./data.js").Timeline} */ (data.timeline);
  const [first, end] = [timeline.first_bins, timeline.end_bins].map((series) => figureOfPair(series, stretch) || 0);
  return { first, end, name: `${timeline.coarse_edges[first].text} s to ${timeline.coarse_edges[end].text} s` };
}

/**
 * @param {import("./data.js").Timeline} timeline
 * @param {Stretch} stretch
 */
export function efficiencyIn(timeline, stretch) {
  const isProfiled = coarseBinsOf(stretch).end > 0;
  return Object.fromEntries(Object.entries(timeline.efficiency).map(([field, series]) => {
    const millionths = figureOfPair(series, stretch);
    return [field, millionths === null || !isProfiled ? null : millionths / 1e6];
  }));
}
