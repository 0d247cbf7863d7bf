// Adds up the selection's figures, from what report/html/breakdowns/ kept apart.
import { data, unpacked, valueIn } from "./data.js";
import { currentSelection, follows, hasSelection, stretchToSum, threadHasBins } from "./selection.js";
import { coarseBinsOf } from "./stretches.js";

/** @typedef {import("./data.js").Breakdown} Breakdown */
/** @typedef {import("./data.js").Table} Table */
/** @typedef {(table: Table, row: import("./data.js").Row) => boolean} RowTest */
/** @typedef {number[]} Figures Of one item, in the order of its columns. NaN if not measured. */
/**
 * Each array has a number for every entry. A key that an entry lacks is NaN.
 * @typedef {object} Entries
 * @property {Table} items
 * @property {number[]} figureColumns Where the figures go in an item's row.
 * @property {number[]} item
 * @property {number[]} rank
 * @property {number[]} thread
 * @property {number[]} region
 * @property {number[]} bin
 * @property {number[][]} figures
 */

const FIGURE_UNITS = ["seconds", "count", "bytes"];

/** @type {Map<Breakdown, string | Entries>} JSON, until it is first needed. */
const inflated = new Map();

export async function inflateBreakdowns() {
  const Decompression = /** @type {any} */ (window).DecompressionStream;
  await Promise.all(data.breakdowns.map(async (breakdown) => {
    const text = atob(breakdown.deflated);
    const deflated = new Uint8Array(text.length);
    for (let index = 0; index < text.length; index++) deflated[index] = text.charCodeAt(index);
    const stream = /** @type {ReadableStream} */ (new Response(deflated).body);
    inflated.set(breakdown, await new Response(stream.pipeThrough(new Decompression("deflate"))).text());
  }));
}

/**
 * @param {Breakdown} breakdown
 * @returns {Entries}
 */
function entriesOf(breakdown) {
  const kept = /** @type {string | Entries} */ (inflated.get(breakdown));
  if (typeof kept !== "string") return kept;
  /** @type {{items: Table, entries: import("./data.js").Series[]}} */
  const { items, entries } = JSON.parse(kept);
  const [item, rank, thread, region, bin, ...figures] =
    entries.map((series) => unpacked(series).map((number) => (number === null ? NaN : number)));
  const figureColumns = items.columns.flatMap(({ unit }, index) => (FIGURE_UNITS.includes(unit) ? [index] : []));
  const opened = { items, figureColumns, item, rank, thread, region, bin, figures };
  inflated.set(breakdown, opened);
  return opened;
}

/**
 * Undefined if none at that path can follow the selection.
 * @param {string} path
 */
export function breakdownAt(path) {
  const byTime = stretchToSum() !== null;
  const all = data.breakdowns.filter((each) => each.path === path);
  return all.find(({ axis }) => axis === "page" && !hasSelection()) || all.find((each) =>
    each.axis !== "page" && (each.axis !== "run") === byTime && follows({
      ranks: true, thread: each.has_threads && (!byTime || threadHasBins()), region: each.has_regions, stretch: true,
    }));
}

/**
 * Those of the selected region and time, on any rank and thread.
 * @param {Breakdown} breakdown
 * @param {import("./stretches.js").Stretch | null} stretch
 * @param {(entry: number) => void} visit
 */
function forEachEntry(breakdown, stretch, visit) {
  const { item, region, bin } = entriesOf(breakdown);
  const wanted = breakdown.has_regions ? currentSelection().region : null;
  const bins = stretch && { bin: coarseBinsOf(stretch), step: stretch }[breakdown.axis];
  for (let entry = 0; entry < item.length; entry++) {
    if ((wanted === null ? Number.isNaN(region[entry]) : region[entry] === wanted) &&
      (!bins || (bins.first <= bin[entry] && bin[entry] < bins.end))) visit(entry);
  }
}

/**
 * Bins have two groups of threads on each rank.
 * @param {Entries} entries
 * @param {number} entry
 */
function threadGroup({ rank, thread }, entry) {
  return 2 * rank[entry] + Number(thread[entry] > 0);
}

/**
 * @param {Breakdown} breakdown
 * @param {number} figure
 */
function sumsByThreadGroup(breakdown, figure) {
  const entries = entriesOf(breakdown);
  /** @type {Map<number, number>} */
  const sums = new Map();
  forEachEntry(breakdown, stretchToSum(), (entry) => {
    const group = threadGroup(entries, entry);
    sums.set(group, (sums.get(group) || 0) + entries.figures[figure][entry]);
  });
  return sums;
}

/**
 * What an entry's cost is multiplied by. As in report/analysis/samples/useful_limit.h, a thread's
 * samples stand for no more than its useful time.
 * @param {Breakdown} breakdown
 * @returns {(entry: number) => number}
 */
function costScale(breakdown) {
  const totals = breakdown.is_sampled && breakdownAt("totals");
  if (!totals) return () => 1;
  const entries = entriesOf(breakdown);
  const [useful, sampled] = [sumsByThreadGroup(totals, 1), sumsByThreadGroup(breakdown, 0)];
  return (entry) => {
    const group = threadGroup(entries, entry);
    return Math.min(1, Number(useful.get(group) ?? Infinity) / Number(sampled.get(group)));
  };
}

/**
 * @param {Entries} entries
 * @param {{ranks: Set<number> | null, thread: number | null}} selection
 * @returns {(entry: number) => boolean}
 */
function entryFilter(entries, { ranks, thread }) {
  return (entry) => (!ranks || ranks.has(entries.rank[entry])) && (thread === null || entries.thread[entry] === thread);
}

/** @param {Entries} entries */
function unitScales({ items, figureColumns }) {
  return figureColumns.map((column) => (items.columns[column].unit === "seconds" ? 1e-9 : 1));
}

/**
 * Each item's figures on the selected ranks and thread, and on all.
 * @param {Breakdown} breakdown
 */
export function sumsOf(breakdown) {
  const entries = entriesOf(breakdown);
  const { items, figureColumns, item, figures } = entries;
  const [own, all] = [0, 1].map(() => items.rows.map(() => figureColumns.map(() => 0)));
  const [isOwn, scale, units] = [entryFilter(entries, currentSelection()), costScale(breakdown), unitScales(entries)];
  forEachEntry(breakdown, stretchToSum(), (entry) => {
    const counts = isOwn(entry);
    for (let figure = 0; figure < units.length; figure++) {
      const amount = figures[figure][entry] * units[figure] * (figure === 0 ? scale(entry) : 1);
      all[item[entry]][figure] += amount;
      if (counts) own[item[entry]][figure] += amount;
    }
  });
  return { items, figureColumns, own, all };
}

/**
 * The cost of some items on each rank, selected or not. It is empty if they cannot follow the selection.
 * @param {string} path
 * @param {RowTest} test
 */
export function costByRank(path, test) {
  const breakdown = breakdownAt(path);
  return breakdown ? costBy("rank", breakdown, test, null, stretchToSum()) : new Map();
}

/**
 * The same in each coarse bin, selected or not.
 * @param {string} path
 * @param {RowTest} test
 */
export function costByBin(path, test) {
  const breakdown = threadHasBins() && data.breakdowns.find((each) => each.path === path && each.axis === "bin");
  return breakdown ? costBy("bin", breakdown, test, currentSelection().ranks, null) : new Map();
}

/**
 * @param {"rank" | "bin"} key
 * @param {Breakdown} breakdown
 * @param {RowTest} test
 * @param {Set<number> | null} ranks
 * @param {import("./stretches.js").Stretch | null} stretch
 */
function costBy(key, breakdown, test, ranks, stretch) {
  const entries = entriesOf(breakdown);
  const isWanted = entries.items.rows.map((row) => test(entries.items, row));
  const isOwn = entryFilter(entries, { ranks, thread: currentSelection().thread });
  const [scale, [unit]] = [costScale(breakdown), unitScales(entries)];
  /** @type {Map<number, number>} */
  const costs = new Map();
  forEachEntry(breakdown, stretch, (entry) => {
    if (!isWanted[entries.item[entry]] || !isOwn(entry)) return;
    const at = entries[key][entry];
    costs.set(at, (costs.get(at) ?? 0) + entries.figures[0][entry] * unit * scale(entry));
  });
  return costs;
}

/** The seconds of each state, in the selection and on all ranks and threads. Null if they cannot follow it. */
export function stateTimes() {
  const breakdown = breakdownAt("states");
  if (!breakdown) return null;
  const { items, own, all } = sumsOf(breakdown);
  const labels = items.rows.map((row) => valueIn(items, row, "name"));
  /** @param {Figures[]} sums */
  const byState = (sums) => data.states.map(({ label }) => (sums[labels.indexOf(label)] || [0])[0]);
  return { own: byState(own), all: byState(all) };
}

/** The thread time that the selection's sites and code have shares of. NaN if it is not known. */
export function measuredSeconds() {
  if (!hasSelection()) return data.places_measured_s;
  const breakdown = breakdownAt(stretchToSum() ? "totals" : "states");
  return breakdown ? sumsOf(breakdown).own.reduce((seconds, figures) => seconds + figures[0], 0) : NaN;
}

/** What the reader must know of the bins that the selection's sites and code are of. */
export function coarseBinsRemark() {
  const { stretch } = currentSelection();
  const bins = stretch && coarseBinsOf(stretch);
  return bins && bins.end > 0
    ? `Sites and code are kept in coarser bins, so theirs are the figures of ${bins.name}.` : "";
}
