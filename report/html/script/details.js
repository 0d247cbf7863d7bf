// All that the page knows of one function, call, file or place. Names lead here.
import { link, word } from "./address.js";
import { costByRank, measuredSeconds } from "./breakdowns.js";
import { cellAt, data, newColumn, sum } from "./data.js";
import { element, halves, remark, section } from "./dom.js";
import { percent, shortName, time } from "./figures.js";
import { outermost, selectedFrames } from "./frames.js";
import { functionIn, NO_DETAILS, placeKey } from "./links.js";
import { rankChart } from "./ranks.js";
import { meanFraction } from "./selection.js";
import { sourceWords } from "./source_files.js";
import { tableBlock } from "./table.js";
import { tableGroup } from "./table_groups.js";

/** @typedef {import("./frames.js").Frame} Frame */
/** @typedef {import("./data.js").Table} Table */

/** A row of these means nothing without those around it. */
const TREE_PATHS = ["samples.tree", "samples.arcs", "openmp.nesting"];
const CHARTED_PATHS = ["mpi.sites", "io.sites", "openmp.constructs", "samples.lines", "io.files"];

/** @type {import("./breakdowns.js").RowTest} */
function isOfSubject(table, row) {
  const cells = table.columns.map((_, index) => cellAt(table, row, index));
  const places = cells.filter(({ unit, value }) => unit === "place" && value).map(({ value }) => placeKey(value));
  const at = word("at");
  return (!word("function") || cells.some((cell) => functionIn(cell) === word("function"))) &&
    (!word("name") || cells.some(({ unit, value }) => unit === "text" && value === word("name"))) &&
    (!at || places.slice(0, word("name") ? 1 : undefined).some((key) => key === at || key.startsWith(`${at}:`)));
}

/**
 * The time of some frames, by another function on their paths.
 * @param {string} title
 * @param {Frame[]} frames Of the whole tree.
 * @param {(frame: Frame) => Frame | null} other Null for a frame that does not count.
 */
function callsBlock(title, frames, other) {
  /** @param {Frame | null} frame */
  const keyOf = (frame) => frame && JSON.stringify([frame.name, frame.place]);
  const [measured, comparing] = [measuredSeconds(), meanFraction() !== null];
  const others = new Map(frames.flatMap((frame) => other(frame) || []).map((frame) => [keyOf(frame), frame]));
  const rows = [...others].map(([key, { name, functionName, place }]) => {
    const calls = outermost(frames, (frame) => keyOf(other(frame)) === key);
    const seconds = sum(calls.map((frame) => frame.seconds));
    return [
      functionName ? name : { value: null, label: name, unit: "text" },
      place && { value: [place.file, null, place.module, null, name, null], label: place.file ? null : place.module },
      seconds,
      seconds / measured,
      comparing ? sum(calls.map((frame) => frame.meanSeconds)) : null,
    ];
  }).sort((a, b) => Number(b[2]) - Number(a[2]));
  const columns = [newColumn("Function", "function"), newColumn("In", "place"),
    newColumn("Time", "seconds", { is_cost: true }), newColumn("Share", "share"), newColumn("Job mean", "seconds")];
  return rows.length > 0 && tableBlock(
    { path: "", subject: "", is_measured: true, title, introduction: null, notes: [], columns, rows, left_out: 0 });
}

/** @param {string} name */
function functionBlocks(name) {
  const withWaits = word("waits") !== "off";
  const tree = data.sampling && selectedFrames(withWaits);
  /** @param {Frame | null} frame */
  const isOwn = (frame) => frame !== null && frame.name === name;
  const own = tree ? outermost(tree.frames, isOwn).sort((a, b) => b.seconds - a.seconds) : [];
  if (!tree || own.length === 0) return [];
  const homes = new Map(own.flatMap(({ place }) => (place ? [[placeKey(place), place]] : [])));
  const links = [...homes].map(([key, place]) => {
    const source = sourceWords(place, name);
    return source && link(homes.size > 1 ? `Source in ${key}` : "Source", source);
  });
  const ways = element("p", "tools leads",
    [...links, link("In the flame graph", { view: "code", ...NO_DETAILS, zoom: own[0].id })]);
  if (!data.sampling?.has_stacks) return [ways, remark("This profile has no call stacks, and so no callers.")];
  const seconds = sum(own.map((frame) => frame.seconds));
  return [
    element("p", "", [`It takes ${time(seconds)}, or ${percent(seconds / measuredSeconds())} of the time, ` +
      `with all that it calls${withWaits && tree.hasWaits ? " and the waits under it" : ""}.`]),
    homes.size > 1 && remark(`Functions in ${homes.size} files or modules have this name, and are summed here.`),
    tree.leftOut > 0 && remark("This file leaves out the narrowest frames, so times under a function may be short."),
    ways,
    halves([
      callsBlock("Called from", tree.frames, (frame) => (isOwn(frame) && frame.parent?.parent ? frame.parent : null)),
      callsBlock("What it calls", tree.frames, (frame) => (isOwn(frame.parent) ? frame : null)),
    ]),
  ];
}

function subjectChart() {
  const paths = word("function") ? ["samples.functions"] : CHARTED_PATHS;
  const found = paths.map((path) => ({ path, seconds: costByRank(path, isOfSubject) }))
    .find(({ seconds }) => seconds.size > 0);
  if (!found) return null;
  const kind = { mpi: "MPI time", io: "I/O time", openmp: "OpenMP time" }[found.path.split(".")[0]] || "Self time";
  return rankChart(`${kind} by rank`, [{ label: kind, className: "plain", seconds: found.seconds }]);
}

export function detailsSection() {
  const [functionName, name, at] = ["function", "name", "at"].map(word);
  const title = [shortName(functionName), name, at.replace(/^.*\//s, "")].filter(Boolean).join(" at ");
  if (!title) return null;
  const [, file, line] = /^(.*):(\d+)$/s.exec(at) || [];
  const source = sourceWords({ file, line: Number(line) });
  /** @param {Table} table */
  const narrow = (table) => {
    const rows = table.rows.filter((row) => isOfSubject(table, row));
    return { ...table, title: rows.length > 0 ? table.title : null, introduction: null, notes: [], rows };
  };
  const blocks = [
    ...(functionName ? functionBlocks(functionName) : []),
    ...tableGroup(data.tables.filter((table) => !TREE_PATHS.includes(table.path)), { narrow, prefix: "details." }),
  ];
  const made = section(title, [
    shortName(functionName) !== functionName && element("pre", "quiet", [functionName]),
    source && element("p", "tools leads", [link("Source", source)]),
    ...(blocks.some(Boolean) ? blocks : [remark("This page has no figures for it.")]),
    subjectChart(),
  ]);
  return made && Object.assign(made, { id: "details-section" });
}
