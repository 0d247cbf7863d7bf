// Any table, with sorting and search. Only the rows in view are elements, so its length costs little.
import { cellAt, largest, sum, tablesAt, valueIn } from "./data.js";
import { block, button, element, fill, legible, mark, remark, searchBox } from "./dom.js";
import { cellText, count, countOf, where } from "./figures.js";
import { sourceLink } from "./source.js";
import { stateBar } from "./states.js";

/** @typedef {import("./data.js").Row} Row */
/** @typedef {import("./data.js").Table} Table */
/**
 * @typedef {object} ShownColumn
 * @property {string} heading
 * @property {string} className
 * @property {boolean} ascends Whether the first click puts the least first.
 * @property {(row: Row) => string | number | null} sortKey Null if not measured.
 * @property {(row: Row) => string} text
 * @property {(row: Row) => string} wholeName Of a function, for the search.
 * @property {(row: Row) => HTMLElement} draw
 */

const FIRST_ROWS = 16;
const MORE_ROWS = 200;
const NAME_UNITS = ["text", "function", "place"];
/** @type {Record<string, string>} */
const FIGURE_CLASSES = { share: "metered", states: "wide" };
const collator = new Intl.Collator("en", { numeric: true });

/** @type {WeakMap<Table, (row: Row) => void>} What brings a row of each drawn table into view. */
const revealers = new WeakMap();

/**
 * @param {Table} table
 * @param {number} index
 * @returns {ShownColumn}
 */
function shownColumn(table, index) {
  const column = table.columns[index];
  const isName = NAME_UNITS.includes(column.unit);
  const className = isName ? "name" : FIGURE_CLASSES[column.unit] || "";
  const longest = column.unit === "states" ? longestBar(table) : 0;
  /** @param {Row} row */
  const cellOf = (row) => cellAt(table, row, index);
  /** @param {Row} row */
  const text = (row) => (column.blank_if_zero && cellOf(row).value === 0 ? "" : cellText(cellOf(row)));
  /** @param {Row} row */
  const wholeName = (row) => (cellOf(row).unit === "function" && cellOf(row).value) || "";

  /** @param {Row} row */
  function sortKey(row) {
    const { value, unit } = cellOf(row);
    if (value === null) return null;
    return unit === "place" ? where(value) : unit === "states" ? value[0] : isName ? value : Number(value);
  }

  /** @param {Row} row */
  function draw(row) {
    const { value, unit, indent } = cellOf(row);
    const link = unit === "place" && value && text(row) && sourceLink(value, text(row));
    const cell = element("td", className, [unit === "states" ? stateBar(value, longest) : link || text(row)]);
    if (isName && value !== null) {
      cell.title = legible(unit === "place" ? [value.file, value.module].filter(Boolean).join(" in ") : value);
    }
    if (indent) cell.style.paddingLeft = `${0.5 + indent}rem`;
    if (unit === "share") cell.style.setProperty("--share", `${100 * value}%`);
    return cell;
  }
  return { heading: column.heading, className, ascends: isName || column.is_key, sortKey, text, wholeName, draw };
}

/** @param {Table} table */
export function longestBar(table) {
  return largest(table.rows.map((row) => sum(valueIn(table, row, "states"))));
}

/**
 * What was not measured comes last either way.
 * @param {Row[]} rows
 * @param {ShownColumn} column
 * @param {boolean} ascending
 */
function sortedBy(rows, column, ascending) {
  const keyed = rows.map((row) => ({ row, key: column.sortKey(row) }));
  keyed.sort(({ key: a }, { key: b }) => {
    if (a === null || b === null) return Number(a === null) - Number(b === null);
    const order = typeof a === "number" ? a - Number(b) : collator.compare(a, String(b));
    return ascending ? order : -order;
  });
  return keyed.map(({ row }) => row);
}

/**
 * @param {ShownColumn[]} columns
 * @param {(column: ShownColumn, ascending: boolean) => void} sort
 */
function tableHead(columns, sort) {
  const cells = columns.map((column) => {
    const cell = element("th", column.className, [button(column.heading, () => {
      const before = cell.getAttribute("aria-sort");
      const ascending = before ? before === "descending" : column.ascends;
      cells.forEach((other) => other.removeAttribute("aria-sort"));
      cell.setAttribute("aria-sort", ascending ? "ascending" : "descending");
      sort(column, ascending);
    }, "")]);
    return cell;
  });
  return element("thead", "", [element("tr", "", cells)]);
}

/**
 * Null if the table is not to be shown. A column with nothing to show is left out.
 * @param {Table} table
 */
export function tableBlock(table) {
  const { title, rows, left_out: leftOut } = table;
  if (title === null) return null;
  const columns = table.columns.map((_, index) => shownColumn(table, index)).filter((column) =>
    column.className === "wide" || rows.some((row) => !["", "-"].includes(column.text(row))));
  const body = element("tbody");
  const footer = element("p", "tools quiet");
  let ordered = rows;
  let start = 0;
  let limit = FIRST_ROWS;

  /** @param {Row} row */
  const searchText = (row) => legible(columns.map((column) =>
    `${column.text(row)} ${column.wholeName(row)}`).join(" ")).toLowerCase();

  function draw() {
    const words = search.value.toLowerCase().split(/\s+/).filter(Boolean);
    const matching = words.length === 0 ? ordered : ordered.filter((row) => {
      const text = searchText(row);
      return words.every((word) => text.includes(word));
    });
    const shown = matching.slice(start, start + limit);
    fill(body, shown.map((row) => element("tr", "", columns.map((column) => column.draw(row)))));
    fill(footer, [
      shown.length < rows.length && element("span", "", [
        shown.length === 0 ? "No row matches."
          : `Rows ${count(start + 1)} to ${count(start + shown.length)} of ${count(matching.length)}.`]),
      start > 0 && button("Back to the first", restart),
      start + limit < matching.length && button("Show more", () => { limit += MORE_ROWS; draw(); }),
      leftOut > 0 && element("span", "",
        [`This file leaves out ${countOf(leftOut, "row")}; mpiprof report --all keeps them.`]),
    ]);
  }

  function restart() {
    start = 0;
    draw();
  }

  /** @param {Row} row */
  function reveal(row) {
    const position = ordered.indexOf(row);
    search.value = "";
    start = position < limit ? 0 : position - 2;
    draw();
    mark(body.rows[position - start]);
  }

  const search = searchBox(title, restart);
  const head = tableHead(columns, (column, ascending) => {
    ordered = sortedBy(rows, column, ascending);
    restart();
  });
  draw();
  revealers.set(table, reveal);
  return block(title, [rows.length > 1 && search], [
    table.introduction && remark(table.introduction),
    element("div", "scroller", [element("table", "", [head, body])]),
    footer,
    ...table.notes.map((note) => element("div", "quiet", [note.mark + note.text])),
  ]);
}

/**
 * What leads to the first row that passes the test, in the first table at these paths that has one.
 * @param {string[]} paths
 * @param {(value: (column: string) => any, row: Row) => boolean} test
 */
export function wayToRow(paths, test) {
  for (const table of paths.flatMap(tablesAt)) {
    const row = table.rows.find((each) => test((column) => valueIn(table, each, column), each));
    const reveal = revealers.get(table);
    if (row && reveal) return () => reveal(row);
  }
  return null;
}
