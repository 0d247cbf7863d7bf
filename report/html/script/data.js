// The figures that report/html/html.c put into the page.

/** @typedef {Record<string, any>} Row An item of the JSON view; nested fields have dotted names. */
/** @typedef {{rows: Row[], leftOut: number}} List */
/** @typedef {{first: number | null, last: number | null}} RankSpan Null for the folded ranks. */
/** @typedef {{axis: RankSpan[], bytes: number[], messages: number[]}} HeatMap */
/**
 * @typedef {object} Data
 * @property {Row} job
 * @property {string | null} selected The options that chose a rank or thread.
 * @property {Row} time
 * @property {number} mpi_wait_s
 * @property {Record<string, number | null>} efficiency
 * @property {Row[]} findings
 * @property {string} verdict
 * @property {string} warnings
 * @property {string} remarks
 * @property {string} notes
 * @property {HeatMap | null} heat_map
 * @property {Record<string, {fields: string, rows: unknown[][], left_out: number}>} tables
 * @property {{files: Row[], stale_modules: Row[]} | null} source
 */

/** @param {string} id */
export function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @type {Data} */
export const data = JSON.parse(String(byId("data").textContent));

/**
 * @param {string} path The list's place in the JSON view.
 * @returns {List}
 */
export function list(path) {
  const packed = data.tables[path];
  const names = packed.fields.split(" ");
  const rows = packed.rows.map((values) => {
    /** @type {Row} */
    const row = {};
    names.forEach((name, index) => { row[name] = values[index]; });
    return row;
  });
  return { rows, leftOut: packed.left_out };
}

/** @param {number[]} values */
export function largest(values) {
  return values.reduce((most, value) => Math.max(most, value), 0);
}

/** @param {number[]} values */
export function sum(values) {
  return values.reduce((total, value) => total + value, 0);
}
