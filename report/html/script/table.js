// Any table, with sorting and search. Only its first rows are elements, so its length costs little.
import { remember, word } from "./address.js";
import { byId, cellAt, largest, sum, valueIn } from "./data.js";
import {
  block, button, element, fill, giveFocus, keyed, legible, narrowScreen, remark, searchBox, slug,
} from "./dom.js";
import { cellText, count, countOf, where } from "./figures.js";
import { cellLink } from "./links.js";
import { rankColumns } from "./selected_tables.js";
import { stateBar } from "./states.js";

/** @typedef {import("./data.js").Row} Row */
/** @typedef {import("./data.js").Table} Table */
/**
 * @typedef {object} ShownColumn
 * @property {import("./data.js").Column} column
 * @property {string} name In the address.
 * @property {string} className
 * @property {boolean} ascends Whether the first click puts the least first.
 * @property {(row: Row) => string | number | null} sortKey Null if not measured.
 * @property {(row: Row) => string} text
 * @property {(row: Row) => string} searchText Of a name, with all of a function's.
 * @property {(row: Row) => HTMLElement} draw
 */

const FIRST_ROWS = 16;
const MORE_ROWS = 200;
const LEAST_SEARCHED = 6;
/** On a phone, a longer one wraps. */
const SHORT_NAME = 14;
const NAME_UNITS = ["text", "function", "place"];
/** @type {Record<string, string>} */
const FIGURE_CLASSES = { share: "metered", states: "wide" };
const collator = new Intl.Collator("en", { numeric: true });

/**
 * @param {Table} table
 * @param {number} index
 * @returns {ShownColumn}
 */
function shownColumn(table, index) {
  const column = table.columns[index];
  const isName = NAME_UNITS.includes(column.unit);
  const className = isName ? "name" : FIGURE_CLASSES[column.unit] || "";
  const longest = column.unit === "states" ? largest(table.rows.map((row) => sum(valueIn(table, row, "states")))) : 0;
  const namesakes = table.columns.slice(0, index).filter((other) => other.heading === column.heading).length;
  /** @param {Row} row */
  const cellOf = (row) => cellAt(table, row, index);
  /** @param {Row} row */
  const text = (row) => (column.blank_if_zero && cellOf(row).value === 0 ? "" : cellText(cellOf(row)));
  /** @param {Row} row */
  const searchText = (row) =>
    (isName ? `${text(row)} ${(cellOf(row).unit === "function" && cellOf(row).value) || ""}` : "");

  /** @param {Row} row */
  function sortKey(row) {
    const { value, unit } = cellOf(row);
    if (value === null) return null;
    return unit === "place" ? where(value) : unit === "states" ? value[0] : isName ? value : Number(value);
  }

  /** @param {Row} row */
  function draw(row) {
    const { value, unit, indent } = cellOf(row);
    const cell = element("td", className,
      [unit === "states" ? stateBar(value, longest) : cellLink(table, row, index, text(row))]);
    if (isName && value !== null) {
      cell.title = legible(unit === "place" ? [value.file, value.module].filter(Boolean).join(" in ") : value);
    }
    if (isName && text(row).length > SHORT_NAME) cell.classList.add("long");
    if (indent) cell.style.setProperty("--indent", String(indent));
    if (unit === "share") cell.style.setProperty("--share", `${100 * value}%`);
    return cell;
  }
  const name = slug(column.heading) + (namesakes ? namesakes + 1 : "");
  return { column, name, className, ascends: isName || column.is_key, sortKey, text, searchText, draw };
}

/**
 * Those with something to show. A phone has room for few, and the cost must be among them.
 * @param {Table} table
 */
function shownColumns(table) {
  const columns = table.columns.map((_, index) => shownColumn(table, index)).filter((shown) =>
    shown.className === "wide" || table.rows.some((row) => !["", "-"].includes(shown.text(row))));
  const cost = columns.find(({ column }) => column.is_cost) || columns.find(({ column }) => column.unit === "seconds");
  if (!narrowScreen.matches || !cost) return columns;
  const [first, second] = columns.filter((shown) => shown.ascends);
  const mean = columns.find(({ column }) => column.heading === "Job mean");
  const leading = [first, first?.column.unit !== "function" && second, cost, mean].flatMap((shown) => shown || []);
  return [...new Set([...leading, ...columns])];
}

/**
 * What was not measured comes last either way.
 * @param {Row[]} rows
 * @param {ShownColumn} column
 * @param {boolean} ascending
 */
function sortedBy(rows, column, ascending) {
  const withKeys = rows.map((row) => ({ row, key: column.sortKey(row) }));
  withKeys.sort(({ key: a }, { key: b }) => {
    if (a === null || b === null) return Number(a === null) - Number(b === null);
    const order = typeof a === "number" ? a - Number(b) : collator.compare(a, String(b));
    return ascending ? order : -order;
  });
  return withKeys.map(({ row }) => row);
}

/**
 * The rows whose names hold all the words. In a table by rank, a number is a rank.
 * @param {Table} table
 * @param {ShownColumn[]} columns
 * @param {string} sought
 */
function rowsWith(table, columns, sought) {
  const words = sought.toLowerCase().split(/\s+/).filter(Boolean);
  const ranksAt = rankColumns(table);
  return words.length === 0 ? table.rows : table.rows.filter((row) => {
    const text = legible(columns.map((column) => column.searchText(row)).join(" ")).toLowerCase();
    const ranks = ranksAt.map((index) => cellText(cellAt(table, row, index)));
    return words.every((each) => ranks.some((rank) => rank === each || rank.startsWith(`${each}.`)) ||
      (!(ranks.length > 0 && /^\d+$/.test(each)) && text.includes(each)));
  });
}

/**
 * @param {ShownColumn[]} columns
 * @param {string} sortWord The name of the address's word, which is a column's with "-" for descending.
 * @param {() => void} redraw
 */
function tableHead(columns, sortWord, redraw) {
  const cells = columns.map((shown) => element("th", shown.className, [
    keyed(`${sortWord} ${shown.name}`, button(shown.column.heading, () => {
      const [first, second] = shown.ascends ? ["", "-"] : ["-", ""];
      remember({ [sortWord]: (word(sortWord) === first + shown.name ? second : first) + shown.name });
      showOrder();
      redraw();
    }, "")),
  ]));

  function showOrder() {
    columns.forEach(({ name }, index) => {
      const order = { [name]: "ascending", [`-${name}`]: "descending" }[word(sortWord)];
      cells[index].setAttribute("aria-sort", typeof order === "string" ? order : "none");
    });
  }
  showOrder();
  return element("thead", "", [element("tr", "", cells)]);
}

/**
 * Null if the table is not to be shown.
 * @param {Table} table
 * @param {{prefix?: string, tool?: import("./dom.js").Child}} options What sets its words in the address apart
 *   from those of a table with the same title, and what to offer in place of the search.
 */
export function tableBlock(table, { prefix = "", tool = null } = {}) {
  const { title, rows, left_out: leftOut } = table;
  if (title === null) return null;
  const [sortWord, findWord, rowsWord] = ["sort", "find", "rows"].map((name) => `${prefix}${slug(title)}.${name}`);
  const columns = shownColumns(table);
  const body = element("tbody");
  const footer = element("p", "tools quiet");

  function showMore() {
    const shown = body.rows.length;
    remember({ [rowsWord]: shown + MORE_ROWS });
    draw();
    giveFocus(body.rows[shown]);
    body.rows[shown].scrollIntoView({ block: "nearest" });
  }

  function draw() {
    const found = rowsWith(table, columns, word(findWord));
    const sorted = columns.find(({ name }) => name === word(sortWord).replace(/^-/, ""));
    const ordered = sorted ? sortedBy(found, sorted, !word(sortWord).startsWith("-")) : found;
    const shown = ordered.slice(0, Math.max(FIRST_ROWS, Number(word(rowsWord)) || 0));
    fill(body, shown.map((row) => element("tr", "", columns.map((column) => column.draw(row)))));
    fill(footer, [
      shown.length < rows.length && element("span", "", [
        shown.length === 0 ? "No row matches." : `Rows 1 to ${count(shown.length)} of ${count(found.length)}.`]),
      shown.length < found.length && button("Show more", showMore),
      leftOut > 0 && element("span", "",
        [`This file leaves out ${countOf(leftOut, "row")}; mpiprof report --all keeps them.`]),
    ]);
  }

  const search = searchBox(title, word(findWord), (words) => {
    remember({ [findWord]: words });
    draw();
  });
  draw();
  return block(title, [tool || ((rows.length >= LEAST_SEARCHED || search.value !== "") && search)], [
    table.introduction && remark(table.introduction),
    rows.length > 0 && element("div", "scroller", [element("table", "", [tableHead(columns, sortWord, draw), body])]),
    footer,
    ...table.notes.map((note) => element("div", "quiet", [note.mark + note.text])),
  ]);
}

/** A heading sticks to the top of its table's own scroller, and the page may have scrolled that away. */
export function keepHeadingsInView() {
  const barsEnd = largest(["top", "selection"].map((id) => byId(id).getBoundingClientRect().bottom));
  const scrollers = [.../** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll(".scroller"))];
  for (const { style, box } of scrollers.map((each) => ({ style: each.style, box: each.getBoundingClientRect() }))) {
    style.setProperty("--hidden", box.top < barsEnd && barsEnd < box.bottom ? `${barsEnd - box.top}px` : null);
  }
}
