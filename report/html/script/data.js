// The figures that report/html/html.c put into the page.

/** @typedef {Record<string, any>} Item An object of the JSON view. */
/** @typedef {{first: number | null, last: number | null}} RankSpan Null for the folded ranks. */
/**
 * @typedef {object} State
 * @property {number} number
 * @property {string} label
 * @property {string} field
 * @property {boolean} is_shown Whether any rank has enough of it for the tables to have its column.
 * @property {number} time_s
 * @property {number} waiting_s
 */
/** @typedef {{heading: string, field: string | null, unit: string, is_key: boolean, is_cost: boolean,
 *   blank_if_zero: boolean}} Column */
/**
 * In the page's data, a cell with nothing but a value is just that value.
 * @typedef {object} Cell
 * @property {any} value Null if it was not measured.
 * @property {string} unit
 * @property {string} mark Stands before an estimate or a bound.
 * @property {string | null} label Is shown in place of the value.
 * @property {number} indent
 */
/**
 * @typedef {object} Table
 * @property {string} path In the JSON view. Other views of the same rows share it.
 * @property {string} subject
 * @property {boolean} is_measured
 * @property {string | null} title Null if it is not to be shown.
 * @property {string | null} introduction
 * @property {{mark: string, text: string}[]} notes
 * @property {Column[]} columns
 * @property {Row[]} rows
 * @property {number} left_out
 */
/** @typedef {any[]} Row One packed cell for each column. */
/** @typedef {(number | null)[]} Series As in report/html/series.h. */
/** @typedef {{label: string, name: string, ranks: number, first: number, last: number, threads: string,
 *   is_summary: boolean}} Lane A row of the timeline. Its threads are "all", "first" or "later". */
/** @typedef {{at_s: number, text: string}} Edge The text is what --from and --to take. */
/**
 * @typedef {object} Timeline
 * @property {{label: string, from_s: number, to_s: number}[]} phases
 * @property {string[]} remarks
 * @property {number} column_s
 * @property {boolean} has_files
 * @property {(Lane & {profiled: Series, shares: Series[]})[]} state_lanes
 * @property {(Lane & Item)[] | null} byte_lanes With a series for each kind of bytes.
 * @property {Edge[]} edges The first and last are the page's.
 * @property {Edge[]} coarse_edges
 * @property {Record<string, Series>} efficiency These three have a figure for each pair of edges.
 * @property {Series} first_bins
 * @property {Series} end_bins
 */
/** @typedef {{path: string, axis: string, has_threads: boolean, has_regions: boolean, is_sampled: boolean,
 *   left_out: number, deflated: string}} Breakdown As in report/html/breakdowns/breakdown.h. */
/** @typedef {{rank: number, weight: number, host: string | null,
 *   threads: [number: number, weight: number, hasBins: boolean][]}} RankChoice */
/**
 * @typedef {object} Data
 * @property {Item} job
 * @property {string} selected The options that chose a rank or thread.
 * @property {boolean} is_stretch Whether --from or --to chose a part of the run.
 * @property {string} command That shows the same rank or thread in the whole run.
 * @property {number} measured_s
 * @property {number} places_measured_s Of the bins that a stretch's sites and code are of.
 * @property {State[]} states All of them, with useful work first.
 * @property {Item[]} efficiency
 * @property {Item[]} findings
 * @property {string} no_core A sentence on the time with no core inside other states, or empty.
 * @property {string} verdict
 * @property {string} whole_command
 * @property {string} warnings
 * @property {string} remarks
 * @property {string} notes
 * @property {{axis: RankSpan[], bytes: number[], messages: number[]} | null} heat_map
 * @property {{has_stacks: boolean, useful_samples: number | null, profiler_s: number | null,
 *   profiler_frame: string} | null} sampling
 * @property {{ranks: RankChoice[], working_threads: number,
 *   regions: {name: string, efficiency: Item, is_estimate: boolean}[]}} choices
 * @property {Breakdown[]} breakdowns
 * @property {Timeline | null} timeline
 * @property {string | null} why_no_timeline
 * @property {Table[]} tables
 * @property {{files: Item[], stale_modules: Item[]} | null} source
 */

/** @param {string} id */
export function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * Makes reading an absent field an error: a misspelt one would pass for something not measured.
 * @param {any} value
 * @returns {any}
 */
function strict(value) {
  if (value === null || typeof value !== "object") return value;
  if (Array.isArray(value)) return value.map(strict);
  for (const name of Object.keys(value)) {
    if (name !== "rows") value[name] = strict(value[name]);
  }
  return new Proxy(value, {
    get(object, name) {
      if (!(name in object)) throw new Error(`The page's data has no field "${String(name)}".`);
      return object[name];
    },
  });
}

/** @type {Data} */
export const data = strict(JSON.parse(String(byId("data").textContent)));

/** The number of the folded ranks together and, in a stretch, of a rank's threads other than 0. */
export const OTHERS = 2 ** 31 - 1;

/**
 * The table at that path and its other views, or the one that says that it was not measured.
 * @param {string} path
 */
export function tablesAt(path) {
  const found = data.tables.filter((table) =>
    table.path === path || (!table.is_measured && path.startsWith(`${table.path}.`)));
  if (found.length === 0) throw new Error(`The page's data has no table "${path}".`);
  return found;
}

/**
 * @param {Table} table
 * @param {Row} row
 * @param {number} index
 * @returns {Cell}
 */
export function cellAt(table, row, index) {
  const packed = row[index];
  const hasParts = packed !== null && typeof packed === "object" && !Array.isArray(packed);
  const cell = { value: packed, unit: table.columns[index].unit, mark: "", label: null, indent: 0 };
  if (hasParts) Object.assign(cell, packed);
  if (cell.unit === "place" && cell.value) {
    const [file, line, module, offset, inFunction, name] = cell.value;
    cell.value = { file, line, module, offset, function: inFunction, name };
  }
  return cell;
}

/**
 * @param {Table} table
 * @param {Row} row
 * @param {string} name The field or, failing that, the unit of a column.
 */
export function valueIn(table, row, name) {
  let index = table.columns.findIndex((column) => column.field === name);
  if (index < 0) index = table.columns.findIndex((column) => column.unit === name);
  if (index < 0) throw new Error(`The table "${table.path}" has no column "${name}".`);
  return cellAt(table, row, index).value;
}

/**
 * @param {string} heading
 * @param {string} unit
 * @param {Partial<Column>} more
 * @returns {Column}
 */
export function newColumn(heading, unit, more = {}) {
  return { heading, unit, field: null, is_key: false, is_cost: false, blank_if_zero: false, ...more };
}

/** @param {Series} series */
export function unpacked(series) {
  /** @type {(number | null)[]} */
  const figures = [];
  for (const item of series) {
    if (item === null || item >= 0) figures.push(item);
    else for (let more = item; more < 0; more++) figures.push(figures[figures.length - 1]);
  }
  return figures;
}

/** @param {number[]} values */
export function largest(values) {
  return values.reduce((most, value) => Math.max(most, value), 0);
}

/** @param {number[]} values */
export function sum(values) {
  return values.reduce((total, value) => total + value, 0);
}
