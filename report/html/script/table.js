// Tables that sort and search. Only the rows in view are elements, so their length costs little.
import { data } from "./data.js";
import { block, button, element, fill, legible, mark, searchBox } from "./dom.js";
import { count, countOf, percent, shortName, where } from "./figures.js";
import { sourceLink } from "./source.js";

/** @typedef {import("./data.js").Row} Row */
/**
 * @typedef {object} Column
 * @property {string} title
 * @property {(row: Row) => string | number | null} value What it sorts by; null if not measured.
 * @property {(row: Row) => string} text What it shows and is searched by.
 * @property {(row: Row) => string} [hidden] What else it is searched by.
 * @property {string} [className]
 * @property {boolean} [ascends] Whether the first click puts the least first.
 * @property {(cell: HTMLElement, row: Row) => void} [decorate]
 */
/**
 * @typedef {object} Table
 * @property {Row[]} rows
 * @property {(row: Row) => void} reveal
 */

const FIRST_ROWS = 16;
const MORE_ROWS = 200;
const collator = new Intl.Collator("en", { numeric: true });

/** @type {Map<string, Table>} By title. */
const tables = new Map();

/**
 * @param {string} title
 * @param {string} field
 * @returns {Column}
 */
export function nameColumn(title, field) {
  return {
    title,
    value: (row) => row[field],
    text: (row) => row[field] || "-",
    className: "name",
    ascends: true,
    decorate: (cell, row) => { cell.title = legible(row[field] || ""); },
  };
}

/**
 * A function's name is whole in its tooltip, and is searched whole.
 * @returns {Column}
 */
export function symbolColumn() {
  return {
    ...nameColumn("Function", "function"),
    text: (row) => shortName(row.function || "-"),
    hidden: (row) => row.function || "",
  };
}

/**
 * @param {string} title
 * @param {string} field
 * @param {(value: number | null) => string} spell
 * @param {(row: Row) => boolean} isEstimate
 * @returns {Column}
 */
export function figureColumn(title, field, spell, isEstimate = () => false) {
  return {
    title,
    value: (row) => row[field],
    text: (row) => (row[field] && isEstimate(row) ? "~" : "") + spell(row[field]),
  };
}

/**
 * A time's share of all thread time, with a bar behind it.
 * @param {string} field
 * @returns {Column}
 */
export function shareColumn(field) {
  /** @param {Row} row */
  const value = (row) =>
    (row[field] === null || row.outside_run ? null : row[field] / data.time.measured_s);
  return {
    title: "Share",
    value,
    text: (row) => percent(value(row)),
    className: "metered",
    decorate: (cell, row) => cell.style.setProperty("--share", `${100 * (value(row) || 0)}%`),
  };
}

/**
 * @param {(row: Row) => Row} placeOf
 * @returns {Column}
 */
export function placeColumn(title = "Where", placeOf = (row) => row) {
  return {
    title,
    value: (row) => (placeOf(row).file || placeOf(row).module ? where(placeOf(row)) : null),
    text: (row) => where(placeOf(row)),
    className: "name",
    ascends: true,
    decorate(cell, row) {
      const link = sourceLink(placeOf(row));
      if (link) fill(cell, [link]);
      cell.title = legible(placeOf(row).file || "");
    },
  };
}

/**
 * What was not measured comes last either way.
 * @param {Row[]} rows
 * @param {Column} column
 * @param {boolean} ascending
 */
function sortedBy(rows, column, ascending) {
  const keyed = rows.map((row) => ({ row, key: column.value(row) }));
  keyed.sort(({ key: a }, { key: b }) => {
    if (a === null || b === null) return Number(a === null) - Number(b === null);
    const order = typeof a === "number" ? a - Number(b) : collator.compare(a, String(b));
    return ascending ? order : -order;
  });
  return keyed.map(({ row }) => row);
}

/**
 * @param {Row} row
 * @param {Column[]} columns
 */
function tableRow(row, columns) {
  return element("tr", "", columns.map((column) => {
    const cell = element("td", column.className, [column.text(row)]);
    if (column.decorate) column.decorate(cell, row);
    return cell;
  }));
}

/**
 * @param {Column[]} columns
 * @param {(column: Column, ascending: boolean) => void} sort
 */
function tableHead(columns, sort) {
  const cells = columns.map((column) => {
    const cell = element("th", column.className, [button(column.title, () => {
      const before = cell.getAttribute("aria-sort");
      const ascending = before ? before === "descending" : Boolean(column.ascends);
      cells.forEach((other) => other.removeAttribute("aria-sort"));
      cell.setAttribute("aria-sort", ascending ? "ascending" : "descending");
      sort(column, ascending);
    }, "")]);
    return cell;
  });
  return element("thead", "", [element("tr", "", cells)]);
}

/**
 * Null if there are no rows. A column with no measured value is left out.
 * @param {string} title
 * @param {import("./data.js").List} source
 * @param {Column[]} allColumns
 */
export function table(title, { rows, leftOut }, allColumns) {
  if (rows.length + leftOut === 0) return null;
  const columns = allColumns.filter((column) => rows.some((row) => column.value(row) !== null));
  const body = element("tbody");
  const footer = element("p", "tools quiet");
  let ordered = rows;
  let start = 0;
  let limit = FIRST_ROWS;

  /** @param {Row} row */
  const searchText = (row) => legible(columns.map((column) =>
    `${column.text(row)} ${column.hidden ? column.hidden(row) : ""}`).join(" ")).toLowerCase();

  function draw() {
    const words = search.value.toLowerCase().split(/\s+/).filter(Boolean);
    const matching = words.length === 0 ? ordered : ordered.filter((row) => {
      const text = searchText(row);
      return words.every((word) => text.includes(word));
    });
    const shown = matching.slice(start, start + limit);
    fill(body, shown.map((row) => tableRow(row, columns)));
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
  const node = block(title, [rows.length > 1 && search],
    [element("div", "scroller", [element("table", "", [head, body])]), footer]);
  tables.set(title, { rows, reveal });
  return node;
}

/**
 * What leads to the first row that passes the test, in the first of these tables that has one.
 * @param {string[]} titles
 * @param {(row: Row) => boolean} test
 */
export function wayToRow(titles, test) {
  for (const title of titles) {
    const found = tables.get(title);
    const row = found && found.rows.find(test);
    if (found && row) return () => found.reveal(row);
  }
  return null;
}
