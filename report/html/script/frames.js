// The tree of frames in the selection: the call tree or, without whole stacks, functions and lines.
import { breakdownAt, sumsOf } from "./breakdowns.js";
import { cellAt, sum, valueIn } from "./data.js";
import { where } from "./figures.js";
import { meanFraction } from "./selection.js";

/**
 * @typedef {object} Frame
 * @property {string} id Made from the names on its path, so the same in any selection.
 * @property {string} name
 * @property {string | null} functionName Null for the root, and for what is no code.
 * @property {import("./data.js").Item | null} place Its line or, failing that, its file or module.
 * @property {boolean} isWait
 * @property {number} seconds With all under it.
 * @property {number} meanSeconds The same of the job's mean, if ranks or a thread are selected.
 * @property {Frame | null} parent
 * @property {Frame[]} children The widest first.
 */

/**
 * Two 32-bit hashes after FNV-1a, as one would not tell thousands of frames apart.
 * @param {string} text
 */
function shortHash(text) {
  let [low, high] = [0x811c9dc5, 0x9e3779b9];
  for (let index = 0; index < text.length; index++) {
    low = Math.imul(low ^ text.charCodeAt(index), 0x01000193);
    high = Math.imul(high ^ text.charCodeAt(index), 0x5bd1e995);
  }
  return (low >>> 0).toString(36) + (high >>> 16).toString(36);
}

/**
 * @param {string} name
 * @returns {Frame}
 */
function emptyFrame(name) {
  return {
    id: "", name, functionName: null, place: null, isWait: false, seconds: 0, meanSeconds: 0, parent: null,
    children: [],
  };
}

/**
 * @param {import("./data.js").Table} items
 * @param {import("./data.js").Row} row
 * @param {Frame} parent
 * @returns {Frame}
 */
function frameOf(items, row, parent) {
  const [named, home, line] = [0, 1, 2].map((index) => cellAt(items, row, index));
  const isWait = Boolean(valueIn(items, row, "wait"));
  const functionName = named.value ?? named.label;
  const name = line.value ? where(line.value) : functionName;
  const id = shortHash(JSON.stringify([parent.id, name, home.value]));
  const place = line.value || home.value;
  return { ...emptyFrame(name), id, functionName: isWait ? null : functionName, place, isWait, parent };
}

/**
 * The root comes first, and each frame after its parent. Null if they cannot follow the selection.
 * @param {boolean} withWaits
 */
export function selectedFrames(withWaits) {
  const breakdown = breakdownAt("frames");
  if (!breakdown) return null;
  const { items, own, all } = sumsOf(breakdown);
  const fraction = meanFraction() || 0;
  const frames = [emptyFrame("all")];
  /** @param {number[]} figures */
  const widthOf = ([seconds, waiting]) => (withWaits ? seconds : seconds - waiting);
  items.rows.forEach((row, index) => frames.push({
    ...frameOf(items, row, frames[1 + (valueIn(items, row, "parent") ?? -1)]),
    seconds: widthOf(own[index]),
    meanSeconds: fraction * widthOf(all[index]),
  }));
  for (const frame of [...frames].reverse()) {
    frame.children.sort((a, b) => b.seconds - a.seconds);
    if (!frame.parent) break;
    frame.parent.seconds += frame.seconds;
    frame.parent.meanSeconds += frame.meanSeconds;
    if (frame.seconds > 0) frame.parent.children.push(frame);
  }
  const hasWaits = sum(own.map(([, waiting]) => waiting)) > 0;
  return { frames: frames.filter((frame) => frame.seconds > 0), hasWaits, leftOut: breakdown.left_out };
}

/**
 * Those that pass the test and lie under none that does, so that their times can be added.
 * @param {Frame[]} frames
 * @param {(frame: Frame) => boolean} test
 */
export function outermost(frames, test) {
  /** @type {Set<Frame | null>} */
  const covered = new Set();
  return frames.filter((frame) => {
    const liesUnder = covered.has(frame.parent);
    if (liesUnder || test(frame)) covered.add(frame);
    return !liesUnder && covered.has(frame);
  });
}
