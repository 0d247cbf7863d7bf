// Counters and the figures that follow from them, for each scope.
import { list } from "./data.js";
import { count, rankName, rate, time } from "./figures.js";
import { figureColumn, nameColumn, placeColumn, symbolColumn, table } from "./table.js";

/** @typedef {import("./data.js").Row} Row */
/** @typedef {import("./table.js").Column} Column */

/** @param {number} value */
const threeDigits = (value) => String(Number(value.toPrecision(3)));
/** @param {number} value */
const missRate = (value) => `${threeDigits(100 * value)}%`;

const CLOCKS = ["task-clock", "cpu-clock"];

/** @type {[string, string, (value: number) => string][]} Field, title and spelling. */
const DERIVED_FIGURES = [
  ["instructions_per_cycle", "IPC", threeDigits],
  ["branch_miss_rate", "Branch miss", missRate],
  ["cache_miss_rate", "Cache miss", missRate],
  ["l1_miss_rate", "L1 miss", missRate],
  ["l2_miss_rate", "L2 miss", missRate],
  ["last_level_miss_rate", "LLC miss", missRate],
  ["flops_per_s", "FLOP/s", rate],
  ["double_flops_per_s", "Double FLOP/s", rate],
  ["single_flops_per_s", "Single FLOP/s", rate],
];

/**
 * @param {string} title
 * @param {string} group The field that holds the values, by name.
 * @param {string} name
 * @param {(value: number) => string} spell
 * @returns {Column}
 */
function countedColumn(title, group, name, spell) {
  /** @param {Row} row */
  const value = (row) => (typeof row[group][name] === "number" ? row[group][name] : null);
  /** @param {Row} row */
  const mark = (row) => (row[`scaled_${group}`].includes(name) ? "~" : "");
  return { title, value, text: (row) => (value(row) === null ? "-" : mark(row) + spell(value(row))) };
}

export function counterTables() {
  const [job] = list("counters.job").rows;
  if (!job) return [];
  const figures = [
    ...Object.keys(job.counters).map((name) => countedColumn(name, "counters", name,
      CLOCKS.includes(name) ? (nanoseconds) => time(nanoseconds / 1e9) : count)),
    ...DERIVED_FIGURES.map(([field, title, spell]) => countedColumn(title, "derived", field, spell)),
  ];
  /** @type {(subject: string, path: string, keys: Column[]) => HTMLElement | null} */
  const scopeTable = (subject, path, keys) => {
    const scopes = list(path);
    const isKnown = figures.some((column) => scopes.rows.some((row) => column.value(row) !== null));
    return isKnown ? table(`Counters ${subject}`, scopes, [...keys, ...figures]) : null;
  };
  const rank = { ...figureColumn("Rank", "rank", rankName), ascends: true };
  const thread = figureColumn("Thread", "thread", (number) => (number === null ? "rest" : String(number)));
  const ranks = list("counters.ranks").rows.length;
  return [
    scopeTable("in all", "counters.job", []),
    scopeTable("by named region", "regions", [nameColumn("Region", "name")]),
    scopeTable("by OpenMP region", "counters.parallel_regions",
      [placeColumn(), symbolColumn()]),
    ranks > 1 && scopeTable("by rank", "counters.ranks", [rank]),
    list("counters.threads").rows.some((row) => row.thread !== 0)
      && scopeTable("by thread", "counters.threads", [rank, { ...thread, ascends: true }]),
  ];
}
