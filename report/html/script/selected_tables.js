// What becomes of each table under the selection: it is summed anew, keeps some rows, or cannot follow.
import { breakdownAt, measuredSeconds, sumsOf } from "./breakdowns.js";
import { cellAt, data, newColumn, OTHERS } from "./data.js";
import { countOf } from "./figures.js";
import { currentSelection, follows, hasSelection, meanFraction } from "./selection.js";

/** @typedef {import("./data.js").Table} Table */

/** Where the page leaves one of these out, its rows would only repeat another table's. */
const REPEATING_PATHS = ["samples.own_lines"];

/** @type {WeakMap<object, Map<Table, Table | null>>} By selection. */
const followedTables = new WeakMap();

/**
 * @param {number} value
 * @param {string} mark
 */
function figureCell(value, mark = "") {
  return Number.isNaN(value) ? null : { value, mark: value === 0 ? "" : mark };
}

/** Whether the selection was sampled in MPI or OpenMP. Time off the CPU has frames even if it was not. */
function hasSampledWaits() {
  const frames = breakdownAt("frames");
  if (!frames) return false;
  const { items, own } = sumsOf(frames);
  return items.rows.some((row, item) => {
    const { value, label } = cellAt(items, row, 0);
    return own[item][0] > 0 && /^\[(MPI|OpenMP)/.test(value ?? label);
  });
}

/**
 * @param {Table} whole
 * @param {import("./data.js").Breakdown} breakdown
 * @returns {Table}
 */
function summedTable(whole, breakdown) {
  const { items, figureColumns, own, all } = sumsOf(breakdown);
  const [fraction, measured] = [meanFraction(), measuredSeconds()];
  const [costAt] = figureColumns;
  const unit = items.rows.length > 0 ? items.columns[costAt].unit : "";
  // A region's time leaves out the workers that serve it, so it is no part of the thread time.
  const hasShare = unit === "seconds" && whole.path !== "region_tree";
  const added = [
    ...(hasShare ? [newColumn("Share", "share")] : []),
    ...(fraction === null ? [] : [newColumn("Job mean", unit), newColumn("Difference", unit)]),
  ];
  const summed = items.rows.map((names, item) => {
    const [cost, mean] = [own[item][0], fraction === null ? 0 : fraction * all[item][0]];
    const row = [...names];
    figureColumns.forEach((column, figure) => {
      row[column] = figureCell(own[item][figure], cellAt(items, names, column).mark);
    });
    const estimate = cellAt(items, names, costAt).mark.replace(/[^~]/g, "");
    const difference = Math.abs(cost - mean) < 1e-9 * mean ? 0 : cost - mean;
    row.splice(costAt + 1, 0, ...(hasShare ? [figureCell(cost / measured)] : []), ...(fraction === null
      ? [] : [figureCell(mean, estimate), figureCell(difference, (difference > 0 ? "+" : "") + estimate)]));
    return { row, weight: Math.max(cost, mean) || 0, isEmpty: !mean && !own[item].some(Boolean) };
  });
  // A selection with no figures at all may not have been measured, so it gets no rows of 0.
  // One whose samples all fell in waits was measured.
  const hasFigures = own.some((figures) => figures.some(Boolean)) ||
    (whole.path.startsWith("samples.") && hasSampledWaits());
  const rows = summed.filter(({ isEmpty }) => hasFigures && !isEmpty).sort((a, b) => b.weight - a.weight)
    .map(({ row }) => row);
  const hasEstimates = rows.some((row) => figureColumns.some((_, figure) =>
    String((row[figure ? figureColumns[figure] + added.length : costAt] || {}).mark).includes("~")));
  const notes = [
    ...(hasEstimates ? [{ mark: "~ ", text: "An estimate." }] : []),
    ...(breakdown.left_out === 0 ? [] : [{ mark: "", text:
      `This file sums ${countOf(breakdown.left_out, "lesser row")} as (rest); mpiprof report --all keeps them.` }]),
  ];
  const columns = [...items.columns.slice(0, costAt + 1), ...added, ...items.columns.slice(costAt + 1)];
  const isHidden = whole.title === null && (rows.length === 0 || REPEATING_PATHS.includes(whole.path));
  return { ...items, subject: whole.subject, title: isHidden ? null : items.title, columns, rows, notes };
}

/**
 * The keys that name ranks: one, or both of a pair.
 * @param {Table} table
 */
export function rankColumns(table) {
  return table.columns.flatMap((column, index) => (column.is_key && column.unit === "rank" &&
    column.field !== "thread" ? [index] : []));
}

/**
 * @param {Table} table
 * @param {import("./data.js").Row} row
 * @param {number} column
 * @returns {number}
 */
export function rankAt(table, row, column) {
  return cellAt(table, row, column).value ?? OTHERS;
}

/**
 * A table with a row for each rank or thread keeps those that are selected.
 * @param {Table} table
 */
function filteredTable(table) {
  const { ranks, thread } = currentSelection();
  const ranksAt = rankColumns(table);
  const threadAt = table.columns.findIndex((column) => column.is_key && column.field === "thread");
  if (!follows({ ranks: ranksAt.length > 0, thread: threadAt >= 0 })) return null;
  const rows = table.rows.filter((row) =>
    (!ranks || ranksAt.some((column) => ranks.has(rankAt(table, row, column)))) &&
    (thread === null || cellAt(table, row, threadAt).value === thread));
  return { ...table, rows };
}

/**
 * Null if the table cannot follow the selection.
 * @param {Table} table
 * @returns {Table | null}
 */
export function selectedTable(table) {
  if (!hasSelection()) return table;
  const known = followedTables.get(currentSelection()) || new Map();
  followedTables.set(currentSelection(), known);
  if (!known.has(table)) {
    const breakdown = table === mainTableAt(table.path) && breakdownAt(table.path);
    known.set(table, breakdown ? summedTable(table, breakdown) : filteredTable(table));
  }
  return known.get(table);
}

/**
 * Not another view of its rows. Undefined if the page lacks it.
 * @param {string} path
 */
export function mainTableAt(path) {
  return data.tables.find((table) => table.path === path && table.is_measured);
}
