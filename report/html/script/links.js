// Where each kind of name leads. One that has nowhere to lead stays text.
import { link } from "./address.js";
import { cellAt, data, OTHERS } from "./data.js";
import { rankAt, rankColumns } from "./selected_tables.js";
import { rankList, threadsOf } from "./selection.js";
import { sourceFiles, sourceWords, tidied } from "./source_files.js";

/** @typedef {import("./data.js").Item} Item */
/** @typedef {import("./data.js").Table} Table */
/** @typedef {import("./data.js").Row} Row */
/** @typedef {import("./dom.js").Child} Child */

export const NO_DETAILS = { function: null, name: null, at: null };
export const TO_SUMMARY = { view: null, ...NO_DETAILS };

/** The names in these are the report's own words. */
const WORDS_ONLY = ["balance", "selection.states", "phases"];
const RANKS_IN_PROSE = /\b[Rr]anks? \d+(?:-\d+)?(?:(?:, | and )\d+(?:-\d+)?(?![\w%]|\.\d| [mun]?s\b))*/;
const LINE_IN_PROSE = /[\w.+-]+:\d+\b/;
/** A function may be called "work", so a plain word counts only before a bracket. */
const CODE_IN_PROSE = /\b\w+(?:::~?\w+)+|\b\w*(?:_|[a-z][A-Z])\w*|\b\w+(?= \()/;
const NAMES_IN_PROSE =
  new RegExp([RANKS_IN_PROSE, LINE_IN_PROSE, CODE_IN_PROSE].map(({ source }) => source).join("|"), "g");

const selectableRanks = new Set(data.choices.ranks.map((choice) => choice.rank));
/** @type {Map<string, string> | null} The word of the address for each function's name, and each MPI call's. */
let codeNames = null;

/**
 * @param {string} label
 * @param {number[]} ranks
 * @param {number | null} thread
 */
export function ranksLink(label, ranks, thread = null) {
  const known = ranks.filter((rank) => selectableRanks.has(rank));
  const isChoice = known.length > 0 && (thread === null ? selectableRanks.size > 1
    : threadsOf(new Set(known)).includes(thread));
  if (!isChoice) return label;
  const areAll = known.length === selectableRanks.size;
  return link(label, { ...TO_SUMMARY, ranks: areAll ? null : rankList(known), thread });
}

/**
 * Names a place in the address. Without a line or an offset, it is all of the file or module.
 * @param {Item} place
 */
export function placeKey(place) {
  if (place.file) return tidied(place.file) + (place.line ? `:${place.line}` : "");
  return place.module + (place.offset === null ? "" : `:0x${place.offset.toString(16)}`);
}

/**
 * @param {string} label
 * @param {{function?: string, name?: string, at?: string | null}} subject
 */
export function detailsLink(label, subject) {
  return link(label, { view: "details", ...NO_DETAILS, ...subject });
}

/**
 * To all figures of a place. One with no line and no offset stands for its function, unless it is named otherwise.
 * @param {string} label
 * @param {Item} place
 */
export function placeDetailsLink(label, place) {
  const isFunction = !place.file && place.offset === null && place.function && label !== place.module;
  return detailsLink(label, isFunction ? { function: place.function } : { at: placeKey(place) });
}

/**
 * To the source, if the page has it.
 * @param {string} label
 * @param {Item} place
 */
function placeLink(label, place) {
  const source = sourceWords(place, place.function);
  return source ? link(label, source) : placeDetailsLink(label, place);
}

/**
 * Code with no name is known by its label, as "[libm code under solve]".
 * @param {import("./data.js").Cell} cell
 * @returns {string | null}
 */
export function functionIn({ unit, value, label }) {
  if (unit !== "function") return null;
  return value ?? (label !== null && label.includes("[") ? label.slice(label.indexOf("[")) : null);
}

/**
 * @param {Table} table
 * @param {Row} row
 * @param {import("./data.js").Column} column
 * @param {string} name
 * @param {string} label
 */
function textLink(table, row, { field, heading }, name, label) {
  if (field === "host") {
    return ranksLink(label, data.choices.ranks.filter(({ host }) => host === name).map(({ rank }) => rank));
  }
  if (heading === "Region" && data.choices.regions.some((region) => region.name === name)) {
    return link(label, { ...TO_SUMMARY, region: name });
  }
  if (heading === "Module") return detailsLink(label, { name });
  if (!["name", "kind", "path"].includes(String(field)) || WORDS_ONLY.includes(table.path)) return label;
  const placeAt = table.columns.findIndex((column) => column.unit === "place");
  const place = placeAt >= 0 && cellAt(table, row, placeAt);
  return detailsLink(label, { name, at: field !== "path" && place && place.value ? placeKey(place.value) : null });
}

/**
 * @param {Table} table
 * @param {Row} row
 * @param {number} index
 * @param {string} label
 * @returns {Child}
 */
export function cellLink(table, row, index, label) {
  const [column, cell] = [table.columns[index], cellAt(table, row, index)];
  const functionName = functionIn(cell);
  if (label === "" || label === "-") return label;
  if (functionName) return detailsLink(label, { function: functionName });
  if (column.is_key && column.field === "thread") {
    return cell.value === null ? label
      : ranksLink(label, rankColumns(table).map((at) => rankAt(table, row, at)), cell.value);
  }
  if (cell.unit === "rank") return ranksLink(label, [cell.value ?? OTHERS]);
  if (cell.value === null) return label;
  if (cell.unit === "text") return textLink(table, row, column, cell.value, label);
  return cell.unit === "place" ? placeLink(label, cell.value) : label;
}

/** @param {string} name */
function codeLink(name) {
  codeNames = codeNames || new Map(data.tables.flatMap((table) => table.columns.flatMap(({ unit, heading }, index) =>
    (unit === "function" || heading === "Call" ? table.rows : []).map((row) =>
      [cellAt(table, row, index).value, unit === "function" ? "function" : "name"]))));
  const kind = codeNames.get(name);
  return kind ? detailsLink(name, { [kind]: name }) : name;
}

/**
 * @param {string} name "ranks 0-3 and 8", "halo.c:88" or "solve".
 * @param {Item[]} places
 */
function proseLink(name, places) {
  const [, base, line] = /^(.*):(\d+)$/.exec(name) || [];
  if (!base && !RANKS_IN_PROSE.test(name)) return codeLink(name);
  if (!base) {
    const spans = [...name.matchAll(/(\d+)(?:-(\d+))?/g)].map(([, first, last]) => [first, last || first].map(Number));
    return ranksLink(name, [...selectableRanks].filter((rank) =>
      spans.some(([first, last]) => first <= rank && rank <= last)));
  }
  /** @param {Item[]} all */
  const filesNamed = (all) => [...new Set(all.filter(({ file }) => `/${file}`.endsWith(`/${base}`))
    .map(({ file }) => tidied(file)))];
  const [files] = [places, sourceFiles].map(filesNamed).filter((found) => found.length > 0);
  return files && files.length === 1 ? placeLink(name, { file: files[0], line: Number(line) }) : name;
}

/**
 * A sentence of the report, with links for its ranks, lines and functions.
 * @param {string} text
 * @param {Item[]} places That it may speak of, besides those in the page's source files.
 * @returns {Child[]}
 */
export function withLinks(text, places = []) {
  const names = text.match(NAMES_IN_PROSE) || [];
  return text.split(NAMES_IN_PROSE).flatMap((words, index) =>
    (index < names.length ? [words, proseLink(names[index], places)] : [words]));
}
