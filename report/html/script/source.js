// Annotated source, one file at a time, and the links that lead to its lines.
import { data, sum } from "./data.js";
import { block, button, chooser, element, fill, mark, remark } from "./dom.js";
import { count, countOf, percent, shortName, time } from "./figures.js";

/** @typedef {import("./data.js").Item} Item */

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
  ["With callees", "total_s", time],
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

const STATE_FIELDS = ["self_s", "mpi_s", "openmp_wait_s", "io_s", "offload_s", "blocked_s"];

const sourceFiles = data.source ? data.source.files : [];
const sourcePane = element("div", "scroller source");
const sourceMenu = chooser("File", sourceFiles.map((file) => file.file),
  (index) => showFile(sourceFiles[index], 0));

/** @param {Item} file */
function listingOf(file) {
  /** @type {Item[]} */
  const lines = file.lines;
  const byNumber = new Map(lines.map((line) => [line.line, line]));
  const figures = LINE_FIGURES.filter(([, field]) => lines.some((line) => line[field] !== null));
  const head = element("tr", "", ["Share", ...figures.map(([title]) => title), "Line", ""]
    .map((title) => element("th", "", [title])));

  /** @param {number} number */
  function rowOf(number) {
    const line = byNumber.get(number);
    const share = line ? sum(STATE_FIELDS.map((field) => line[field])) / data.places_measured_s : 0;
    const meter = element("td", "metered", [share > 0 && percent(share)]);
    meter.style.setProperty("--share", `${100 * share}%`);
    /** @type {string} */
    const text = (file.text && file.text[number - 1]) || "";
    const code = text.split("\t").flatMap((part, index) =>
      (index ? [document.createTextNode("\t"), part] : [part]));
    const row = element("tr", "", [
      meter,
      ...figures.map(([, field, spell]) =>
        element("td", "", [line && line[field] !== null ? spell(line[field], line) : ""])),
      element("td", "quiet", [String(number)]),
      element("td", "code", code),
    ]);
    row.dataset.line = String(number);
    return row;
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
  const cell = element("td", "code", [button(`\u22ef ${countOf(last - first + 1, "line")}`, () => {
    const shown = Math.min(last - first + 1, UNFOLDED_LINES);
    fold.replaceWith(...Array.from({ length: shown }, (_, index) => rowOf(first + index)),
      ...(first + shown <= last ? [foldOf(first + shown, last, rowOf)] : []));
  })]);
  cell.colSpan = LINE_FIGURES.length + 3;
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
 * @param {number} wanted The line to mark, or 0.
 */
function showFile(file, wanted) {
  const { head, rowOf } = listingOf(file);
  const length = file.text ? file.text.length : 0;
  const interesting = [wanted, ...file.lines.map((/** @type {Item} */ line) => line.line)];
  const body = element("tbody");
  let next = 1;
  for (const number of linesToShow(interesting.filter(Boolean), length)) {
    if (next < number && next <= length) body.append(foldOf(next, Math.min(number - 1, length), rowOf));
    body.append(rowOf(number));
    next = number + 1;
  }
  if (next <= length) body.append(foldOf(next, length, rowOf));
  sourceMenu.selectedIndex = sourceFiles.indexOf(file);
  fill(sourcePane, [
    file.state in SOURCE_WARNINGS && element("p", "warning", [SOURCE_WARNINGS[file.state]]),
    element("table", "listing", [element("thead", "", [head]), body]),
  ]);
  const target = body.querySelector(`[data-line="${wanted}"]`);
  if (target instanceof HTMLElement) mark(target);
}

/**
 * As the paths of annotated files are.
 * @param {string} path
 */
function tidied(path) {
  /** @type {string[]} */
  const parts = [];
  for (const part of path.split(/\/+/)) {
    if (part === ".." && parts.length && !["", ".."].includes(parts[parts.length - 1])) parts.pop();
    else if (part !== ".") parts.push(part);
  }
  return parts.join("/");
}

/**
 * A link to the place's line, or null if the page lacks that source.
 * @param {Item} place
 * @param {string} label
 */
export function sourceLink(place, label) {
  const path = place.file && place.line && tidied(place.file);
  const file = sourceFiles.find((each) => each.file === path);
  return file ? button(label, () => showFile(file, place.line)) : null;
}

export function sourceBlocks() {
  if (!data.source || sourceFiles.length === 0) return [];
  showFile(sourceFiles[0], 0);
  const stale = data.source.stale_modules.map((module) =>
    remark(`The binary ${module.path} ${module.problem}. The figures are of the build that ran.`));
  return [block("Annotated source", [sourceMenu], [...stale, sourcePane])];
}
