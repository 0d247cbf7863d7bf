// Figures and places, spelled as in the text report. What was not measured reads "-".
import { OTHERS } from "./data.js";

const LONG_NAME = 40;
// The first three kinds have angle brackets that pair with none.
const NAME_PIECES = /operator(?:<=>|<<|>>|->|[<>])|\)(?:[<>]=?|<<|>>)\(|'[<>]'|\w+|[^]/g;
const grouped = new Intl.NumberFormat("en-US");

/** @param {number | null} value */
export function count(value) {
  return value === null ? "-" : grouped.format(value);
}

/**
 * @param {number} value
 * @param {string} noun
 */
export function countOf(value, noun) {
  return `${count(value)} ${noun}${value === 1 ? "" : "s"}`;
}

/**
 * @param {number} amount
 * @param {number} step
 * @param {string[]} units
 */
function scaled(amount, step, units) {
  if (amount === 0) return "0";
  let value = amount;
  let unit = 0;
  for (; unit + 1 < units.length && value >= step - 0.5; unit++) value /= step;
  const decimals = unit === 0 || value >= 99.95 ? 0 : value >= 9.995 ? 1 : 2;
  return `${value.toFixed(decimals)} ${units[unit]}`;
}

/** @param {number | null} seconds */
export function time(seconds) {
  return seconds === null ? "-" : scaled(seconds * 1e9, 1000, ["ns", "\u00b5s", "ms", "s"]);
}

/** @param {number | null} amount */
export function bytes(amount) {
  const units = ["B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB", "ZiB", "YiB"];
  return amount === null ? "-" : scaled(amount, 1024, units);
}

/** @param {number} perSecond */
function rate(perSecond) {
  return scaled(perSecond, 1000, ["", "k", "M", "G", "T", "P", "E"]).trim();
}

/**
 * Never rounds a part to none or to all.
 * @param {number | null} fraction
 */
export function percent(fraction) {
  if (fraction === null || !Number.isFinite(fraction)) return "-";
  if (fraction > 0 && fraction < 0.001) return "<0.1%";
  if (fraction < 1 && fraction > 0.999) return ">99.9%";
  return `${(100 * fraction).toFixed(1)}%`;
}

/** @param {number | null} rank */
export function rankName(rank) {
  return rank === null || rank === OTHERS ? "other" : String(rank);
}

/**
 * "a, b and c".
 * @param {string[]} names
 */
export function listed(names) {
  return names.length < 2 ? names.join("") : `${names.slice(0, -1).join(", ")} and ${names[names.length - 1]}`;
}

/**
 * A long name loses its template arguments.
 * @param {string} name
 */
export function shortName(name) {
  if (name.length <= LONG_NAME) return name;
  let depth = 0;
  return name.replace(NAME_PIECES, (piece) => {
    if (piece === ">" && depth > 0) depth--;
    const kept = depth === 0 ? piece : "";
    if (piece === "<") depth++;
    return kept;
  });
}

/**
 * "halo.c:88", or else a name for the code, or else "app+0x1a2b".
 * @param {import("./data.js").Item} place Of a cell, or of the JSON view.
 */
export function where(place) {
  if (place.file) return place.file.replace(/^.*\//s, "") + (place.line ? `:${place.line}` : "");
  if (!place.module) return "(other)";
  if ("name" in place && place.name) return place.name;
  if ("function" in place && (place.function || place.under))
    return place.function ? shortName(place.function) : `under ${shortName(place.under)}`;
  return place.module + (place.offset === null ? "" : `+0x${place.offset.toString(16)}`);
}

/** @param {number} value */
function threeDigits(value) {
  return String(Number(value.toPrecision(3)));
}

/** @type {Record<string, (value: any) => string>} For each unit of a cell. */
const SPELLINGS = {
  text: String,
  function: shortName,
  place: where,
  number: String,
  rank: String,
  flag: (value) => (value ? "yes" : "no"),
  count,
  bytes,
  seconds: time,
  nanoseconds: (value) => time(value / 1e9),
  share: percent,
  factor: percent,
  fraction: (value) => `${threeDigits(100 * value)}%`,
  real: threeDigits,
  rate,
  byte_rate: (value) => `${bytes(value)}/s`,
  states: () => "",
};

/** @param {import("./data.js").Cell} cell */
export function cellText({ value, unit, mark, label }) {
  if (label !== null) return label;
  if (value === null) return "-";
  const sign = mark.replace("<=", "\u2264").replace(">=", "\u2265");
  return typeof value === "number" && value < 0
    ? `-${sign}${SPELLINGS[unit](-value)}` : sign + SPELLINGS[unit](value);
}
