// What the timeline can be coloured by.
import { data, largest, sum, unpacked } from "./data.js";
import { element } from "./dom.js";
import { bytes, percent } from "./figures.js";
import { rampBar, rampColour, rampScale } from "./ramp.js";
import { stateClass } from "./states.js";

/** @typedef {import("./data.js").Timeline} Timeline */
/** @typedef {{colour: number[], fraction: number}} Part Of a cell's height. What is left has no data. */
/**
 * @typedef {object} Layer
 * @property {import("./data.js").Lane[]} lanes
 * @property {(lane: number, column: number) => Part[]} parts From the bottom up.
 * @property {(lane: number, column: number) => string | null} figures Null if the cell has no data.
 * @property {HTMLElement[]} key
 * @property {boolean} [isStacked] Whether a cell has several colours.
 */

const NO_BYTES = [201, 206, 214];
/** A state that never has so many thousandths of a cell is not in the key. */
const LEAST_KEYED = 20;

/** @param {{number: number}} state */
function stateColour(state) {
  const hex = getComputedStyle(document.documentElement).getPropertyValue(`--${stateClass(state)}`).trim();
  return [1, 3, 5].map((start) => parseInt(hex.slice(start, start + 2), 16));
}

/**
 * @param {number[]} colour
 * @param {string} label
 */
function keyEntry(colour, label) {
  const swatch = element("span", "swatch");
  swatch.style.background = `rgb(${colour})`;
  return element("span", "", [swatch, label]);
}

/**
 * All states stacked, and then each alone, which needs no telling colours apart.
 * @param {Timeline["state_lanes"]} lanes
 * @returns {[string, () => Layer][]}
 */
function stateLayers(lanes) {
  const states = data.states;
  const profiled = lanes.map((lane) => unpacked(lane.profiled).map((hundredths) => Number(hundredths) / 100));
  const shares = lanes.map((lane) => lane.shares.map((series) => unpacked(series).map(Number)));
  const colours = states.map(stateColour);
  /** @param {number} least */
  const reaching = (least) => states.filter(({ number }) => shares.some((lane) => largest(lane[number]) >= least));
  const [seen, keyed] = [reaching(1), reaching(LEAST_KEYED)];

  /** @type {Layer["figures"]} */
  function figures(lane, column) {
    const part = profiled[lane][column];
    const list = states.map((state, number) => ({ label: state.label, share: shares[lane][number][column] / 1000 }))
      .filter(({ share }) => share > 0).map(({ label, share }) => `${label} ${percent(share)}`).join(", ");
    return part === 0 ? null : list + (part < 0.95 ? `, of the ${Math.round(100 * part)}% that has data` : "");
  }

  /** @type {Layer["parts"]} */
  const stacked = (lane, column) => seen.map(({ number }) =>
    ({ colour: colours[number], fraction: profiled[lane][column] * shares[lane][number][column] / 1000 }));
  /**
   * @param {{number: number, label: string}} state
   * @returns {[string, () => Layer]}
   */
  const alone = ({ number, label }) => [`${label} alone`, () => ({
    lanes,
    parts: (lane, column) =>
      [{ colour: rampColour(shares[lane][number][column] / 1000), fraction: profiled[lane][column] }],
    figures,
    key: [element("span", "", ["0%", rampBar(), "100% of thread time"])],
  })];
  const key = keyed.map((state) => keyEntry(colours[state.number], state.label));
  return [["States", () => ({ lanes, parts: stacked, figures, key, isStacked: true })], ...keyed.map(alone)];
}

/**
 * @param {NonNullable<Timeline["byte_lanes"]>} lanes
 * @param {string[]} fields The colour is of their sum.
 * @returns {Layer}
 */
function byteLayer(lanes, fields) {
  const isMemory = fields[0] === "resident";
  const amounts = lanes.map((lane) => fields.map((field) => unpacked(lane[field])));
  const totals = amounts.map((lane) => lane[0].map((_, column) =>
    (lane.every((series) => series[column] === null) ? null : sum(lane.map((series) => Number(series[column]))))));
  const { least, most, colourOf } = rampScale(totals.flat().map(Number), isMemory ? Number : Math.log);
  const ofSeveral = isMemory ? ", on the rank with most" : ", for the mean rank";
  const scale = isMemory ? "" : ` ${fields.join(" and ")} in a column, logarithmic`;
  return {
    lanes,
    parts(lane, column) {
      const total = totals[lane][column];
      return total === null ? [] : [{ colour: total > 0 ? colourOf(total) : NO_BYTES, fraction: 1 }];
    },
    figures: (lane, column) => (totals[lane][column] === null ? null
      : fields.map((field, index) => `${bytes(amounts[lane][index][column])} ${field}`).join(", ") +
        (lanes[lane].ranks > 1 ? ofSeveral : "")),
    key: [
      ...(most > 0 ? [element("span", "", [bytes(least), rampBar(), bytes(most) + scale])] : []),
      ...(isMemory ? [] : [keyEntry(NO_BYTES, "None")]),
    ],
  };
}

/**
 * Each one's title, and what makes it.
 * @param {Timeline} timeline
 * @param {(lane: import("./data.js").Lane) => boolean} isShown
 * @returns {[string, () => Layer][]}
 */
export function layersOf(timeline, isShown) {
  const [stacked, ...alone] = stateLayers(timeline.state_lanes.filter(isShown));
  const lanes = timeline.byte_lanes && timeline.byte_lanes.filter(isShown);
  const layers = [stacked];
  if (lanes) layers.push(["Message bytes", () => byteLayer(lanes, ["sent", "received"])]);
  if (lanes && timeline.has_files) layers.push(["File bytes", () => byteLayer(lanes, ["read", "written"])]);
  if (lanes) layers.push(["Resident memory", () => byteLayer(lanes, ["resident"])]);
  return [...layers, ...alone];
}
