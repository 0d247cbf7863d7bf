// Annotated source, one file at a time.
import { adjust, word } from "./address.js";
import { measuredSeconds } from "./breakdowns.js";
import { cellAt, data, sum, valueIn } from "./data.js";
import { block, button, chooser, element, giveFocus, remark } from "./dom.js";
import { bytes, count, countOf, listed, percent, shortName, time } from "./figures.js";
import { detailsLink } from "./links.js";
import { mainTableAt, selectedTable } from "./selected_tables.js";
import { hasSelection } from "./selection.js";
import { sourceFiles, tidied } from "./source_files.js";

/** @typedef {import("./data.js").Item} Item */
/**
 * @typedef {object} LineColumn
 * @property {string} title
 * @property {boolean} isState Whether it adds to a line's share.
 * @property {Map<number, {value: any, text: string}>} figures By line.
 */

const WHOLE_FILE_LINES = 300;
const CONTEXT_LINES = 4;
const UNFOLDED_LINES = 500;

/** @type {Record<string, string>} */
const SOURCE_WARNINGS = {
  unchecked: "The job could not read this source, so a change cannot be ruled out.",
  newer: "This source is newer than the binary that ran. Figures may stand beside the wrong lines.",
  changed: "This source has changed since the run. Figures may stand beside the wrong lines.",
  missing: "This source is missing.",
};

/** @type {[string, string, (value: any, line: Item) => string][]} */
const LINE_FIGURES = [
  ["Time", "self_s", time],
  ["With callees", "total_s", (value, line) => (value === line.self_s ? "" : time(value))],
  ["Events", "events", count],
  ["MPI", "mpi_s", (value, line) => (line.mpi_estimated ? "~" : "") + time(value)],
  ["MPI waiting", "mpi_wait_s", (value) => (value ? `~${time(value)}` : "")],
  ["MPI below", "mpi_below_s", (value) => `~${time(value)}`],
  ["OpenMP wait", "openmp_wait_s", time],
  ["I/O", "io_s", (value, line) => (line.io_estimated ? "~" : "") + time(value)],
  ["Offload", "offload_s", (value) => `~${time(value)}`],
  ["Blocked", "blocked_s", (value) => `~${time(value)}`],
  ["Calls", "calls", count],
  ["Executions", "count", count],
  ["In library", "entry", shortName],
];

/** The columns that add up to a line's share of the time. */
const STATE_TITLES = ["Time", "MPI", "OpenMP wait", "I/O", "Offload", "Blocked"];

/** @type {[string, string, string][]} A title, and the path and field that a table has it under. */
const TABLE_FIGURES = [
  ["Imbalance", "openmp.regions", "imbalance_s"],
  ["Synchron.", "openmp.regions", "synchronisation_s"],
  ["Limited", "openmp.regions", "limited_parallelism_s"],
  ["Management", "openmp.regions", "management_s"],
  ["Heap peak", "memory.sites", "peak_bytes"],
  ["Allocated", "memory.sites", "allocated_bytes"],
];

/** @type {[string, string, string][]} The same, in place of the lines' own figures, which are the whole page's. */
const SELECTION_FIGURES = [
  ["Time", "samples.own_lines", "self_s"],
  ["MPI", "mpi.sites", "time_s"],
  ["OpenMP wait", "openmp.constructs", "wait_s"],
  ["I/O", "io.sites", "time_s"],
  ["Blocked", "blocked.sites", "time_s"],
];

/**
 * @param {Item} file
 * @returns {LineColumn[]}
 */
function annotatedColumns(file) {
  /** @type {Item[]} */
  const lines = file.lines;
  return LINE_FIGURES.map(([title, field, spell]) => ({
    title,
    isState: STATE_TITLES.includes(title),
    figures: new Map(lines.filter((line) => line[field] !== null && (line[field] !== 0 || field === "count"))
      .map((line) => [line.line, { value: line[field], text: spell(line[field], line) }])),
  }));
}

/**
 * Null if its table cannot follow the selection.
 * @param {Item} file
 * @param {[string, string, string]} figure
 * @returns {LineColumn | null}
 */
function tableColumn(file, [title, path, field]) {
  const column = { title, isState: STATE_TITLES.includes(title), figures: new Map() };
  const whole = mainTableAt(path);
  const table = whole && selectedTable(whole);
  if (!table) return whole && whole.rows.length > 0 ? null : column;
  const index = table.columns.findIndex((each) => each.field === field);
  for (const row of table.rows) {
    const [place, cell] = [valueIn(table, row, "place"), cellAt(table, row, index)];
    if (!cell.value || !place || !place.file || !place.line || tidied(place.file) !== file.file) continue;
    const before = column.figures.get(place.line) || { value: 0, mark: "" };
    const [value, mark] = [before.value + cell.value, before.mark || cell.mark.replace(">=", "\u2265")];
    column.figures.set(place.line, { value, mark, text: mark + (cell.unit === "bytes" ? bytes : time)(value) });
  }
  return column;
}

/**
 * Few lines have any one figure, so a column for each would leave no room for the code.
 * @param {Item} file
 * @param {LineColumn[]} columns
 */
function listingOf(file, columns) {
  const measured = measuredSeconds();
  const head = element("tr", "", ["Share", "Line", "Code"].map((title) => element("th", "", [title])));

  /** @param {number} number */
  function rowOf(number) {
    const own = columns.map((column) =>
      ({ ...column, ...(column.figures.get(number) || { value: 0, text: "" }) }));
    const share = sum(own.filter(({ isState }) => isState).map(({ value }) => value)) / measured;
    const meter = element("td", "metered", [share > 0 && percent(share)]);
    meter.style.setProperty("--share", `${100 * share}%`);
    /** @type {string} */
    const text = (file.text && file.text[number - 1]) || "";
    const code = element("span", "code", text.split("\t").flatMap((part, index) =>
      (index ? [document.createTextNode("\t"), part] : [part])));
    const known = own.filter((figure) => figure.text).map((figure) => `${figure.title} ${figure.text}`);
    const figures = known.length > 0 && element("span", "figures", known.map((words) => element("span", "", [words])));
    const label = known.length > 0 ? detailsLink(String(number), { at: `${file.file}:${number}` }) : String(number);
    return element("tr", String(number) === word("line") && file.file === word("file") ? "marked" : "",
      [meter, element("td", "quiet", [label]), element("td", "", [element("div", "", [code, figures])])]);
  }
  return { head, rowOf };
}

/**
 * Stands for lines until it is clicked.
 * @param {number} first
 * @param {number} last
 * @param {(number: number) => HTMLElement} rowOf
 * @returns {HTMLElement}
 */
function foldOf(first, last, rowOf) {
  if (first === last) return rowOf(first);
  const cell = element("td", "", [button(`\u22ef ${countOf(last - first + 1, "line")}`, () => {
    const shown = Math.min(last - first + 1, UNFOLDED_LINES);
    const rows = Array.from({ length: shown }, (_, index) => rowOf(first + index));
    fold.replaceWith(...rows, ...(first + shown <= last ? [foldOf(first + shown, last, rowOf)] : []));
    giveFocus(rows[0]);
  })]);
  cell.colSpan = 3;
  const fold = element("tr", "fold", [cell]);
  return fold;
}

/**
 * All of a short file; of a long one, the lines near those of interest.
 * @param {number[]} interesting
 * @param {number} length
 */
function linesToShow(interesting, length) {
  const shown = new Set(interesting);
  const reach = length <= WHOLE_FILE_LINES ? length : CONTEXT_LINES;
  for (const number of interesting) {
    const last = Math.min(length, number + reach);
    for (let near = Math.max(1, number - reach); near <= last; near++) shown.add(near);
  }
  return [...shown].sort((a, b) => a - b);
}

/**
 * @param {Item} file
 * @param {LineColumn[]} columns
 */
function listingTable(file, columns) {
  const { head, rowOf } = listingOf(file, columns);
  const length = file.text ? file.text.length : 0;
  const withFigures = [...file.lines.map((/** @type {Item} */ line) => line.line),
    ...columns.flatMap((column) => [...column.figures.keys()])];
  const wanted = /^[1-9]\d*$/.test(word("line")) && Number(word("line")) <= length ? [Number(word("line"))] : [];
  const body = element("tbody");
  let next = 1;
  for (const number of linesToShow([...wanted, ...withFigures], length)) {
    if (next < number && next <= length) body.append(foldOf(next, Math.min(number - 1, length), rowOf));
    body.append(rowOf(number));
    next = number + 1;
  }
  if (next <= length) body.append(foldOf(next, length, rowOf));
  return element("table", "listing", [element("thead", "", [head]), body]);
}

export function sourceBlock() {
  if (!data.source || sourceFiles.length === 0) return null;
  const paths = sourceFiles.map((each) => each.file);
  const index = paths.indexOf(word("file"));
  const file = sourceFiles[Math.max(0, index)];
  const figures = [...(hasSelection() ? SELECTION_FIGURES : []), ...TABLE_FIGURES];
  const fromTables = figures.map((figure) => tableColumn(file, figure));
  const leftOut = figures.filter((_, at) => !fromTables[at]).map(([title]) => title);
  const columns = [...(hasSelection() ? [] : annotatedColumns(file)), ...fromTables.flatMap((column) => column || [])]
    .filter((column) => column.figures.size > 0);
  const menu = chooser("File", paths, Math.max(0, index), (chosen) => adjust({ file: paths[chosen], line: null }));
  const warnings = [
    index < 0 && word("file") && `This page does not hold ${word("file")}, so here is its costliest file.`,
    SOURCE_WARNINGS[file.state],
    leftOut.length > 0 && `These figures cannot follow the selection, and are left out: ${listed(leftOut)}.`,
  ];
  return block("Annotated source", [menu], [
    ...data.source.stale_modules.map((module) =>
      remark(`The binary ${module.path} ${module.problem}. The figures are of the build that ran.`)),
    ...warnings.map((text) => (text ? element("p", "warning", [text]) : null)),
    hasSelection() && remark("In a selection, MPI, OpenMP and I/O count at the line of the call itself, " +
      "and so not where your code calls a library that makes it."),
    element("div", "scroller", [listingTable(file, columns)]),
  ]);
}
