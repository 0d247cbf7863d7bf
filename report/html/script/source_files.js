// Which source files the page holds.
import { data } from "./data.js";

/** @typedef {import("./data.js").Item} Item */

export const sourceFiles = data.source ? data.source.files : [];

/**
 * As the paths of annotated files are.
 * @param {string} path
 */
export function tidied(path) {
  /** @type {string[]} */
  const parts = [];
  for (const part of path.split(/\/+/)) {
    if (part === ".." && parts.length && !["", ".."].includes(parts[parts.length - 1])) parts.pop();
    else if (part !== ".") parts.push(part);
  }
  return parts.join("/");
}

/**
 * The words that lead to a place's line or, if it has none, to the costliest line of a function there.
 * Null if the page lacks that source.
 * @param {Item} place
 * @param {string | null} functionName
 */
export function sourceWords(place, functionName = null) {
  const path = place.file && tidied(place.file);
  const file = sourceFiles.find((each) => each.file === path);
  if (!file) return null;
  /** @type {(line: Item) => number} */
  const weight = (line) => line.self_s + line.total_s + line.mpi_s + line.mpi_below_s;
  const [costliest] = place.line ? [place] : file.lines
    .filter((/** @type {Item} */ line) => line.function === functionName)
    .sort((/** @type {Item} */ a, /** @type {Item} */ b) => weight(b) - weight(a));
  return { view: "source", file: path, line: costliest ? costliest.line : null };
}
