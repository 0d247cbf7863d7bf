// The flame graph, with callers above their callees. Only frames wide enough to see are elements.
import { adjust, link, remember, word } from "./address.js";
import { data, sum } from "./data.js";
import { block, button, element, fill, keyed, legible, remark, searchBox } from "./dom.js";
import { count, countOf, percent, shortName, time } from "./figures.js";
import { outermost, selectedFrames } from "./frames.js";
import { followArrows } from "./gestures.js";
import { detailsLink } from "./links.js";
import { currentSelection, meanFraction, whyNotFollowed } from "./selection.js";
import { sourceWords } from "./source_files.js";

/** @typedef {import("./frames.js").Frame} Frame */
/** @typedef {{frame: Frame, depth: number, left: number, width: number}} Box Lengths are fractions of the width. */

const FRAME_PIXELS = 21;
const NARROWEST_FRAME = 0.002;
const LISTED_MATCHES = 6;

/**
 * The frames to draw when `focus` fills the width, row by row.
 * @param {Frame} focus
 * @returns {Box[]}
 */
function layOut(focus) {
  const above = [];
  for (let frame = focus.parent; frame; frame = frame.parent) above.unshift(frame);
  const boxes = [{ frame: focus, depth: above.length, left: 0, width: 1 }];
  for (const box of boxes) {
    let left = box.left;
    for (const frame of box.frame.children) {
      const width = frame.seconds / focus.seconds;
      if (width >= NARROWEST_FRAME) boxes.push({ frame, depth: box.depth + 1, left, width });
      left += width;
    }
  }
  return [...above.map((frame, depth) => ({ frame, depth, left: 0, width: 1 })), ...boxes];
}

/**
 * @param {NonNullable<typeof data.sampling>} sampling
 * @param {boolean} withWaits
 * @param {Frame[]} frames
 */
function widthRemarks({ has_stacks: hasStacks, profiler_frame: profilerFrame }, withWaits, frames) {
  const { stretch, region } = currentSelection();
  const ofWaits = hasStacks ? "sleep inside MPI or OpenMP has no width" : "those of MPI and OpenMP have no line";
  return [
    stretch || data.is_stretch ? "Width is useful work, as in the tables. Waits under a function are not kept by time."
      : withWaits ? `Width includes the waits, which Hot functions leaves out. They are hatched; ${ofWaits}.`
        : "Width is useful work, as in the tables.",
    withWaits && region !== null && "Time off the CPU is not kept by region.",
    !hasStacks && "This profile has no call stacks, so lines stand under their functions.",
    frames.some((frame) => frame.name === profilerFrame) &&
      `${profilerFrame} is time in mpiprof's own code, a part of what profiling cost.`,
  ].filter(Boolean).join(" ");
}

/**
 * @param {Frame} frame
 * @param {Frame} root
 */
function frameFigures(frame, root) {
  return `${shortName(frame.name)}: ${time(frame.seconds)}, ${percent(frame.seconds / root.seconds)} of all${
    meanFraction() === null ? "" : `, against the job's mean of ${time(frame.meanSeconds)}`}`;
}

/**
 * @param {Frame} focus
 * @param {Frame} root
 */
function zoomLine(focus, root) {
  if (focus === root) return remark("Click a frame to zoom in, and for its callers and source.");
  const { functionName, place } = focus;
  const source = place && sourceWords(place, functionName);
  return element("p", "tools zoom", [
    element("strong", "", [frameFigures(focus, root)]),
    functionName && detailsLink("Callers and lines", { function: functionName }),
    source && link("Source", source),
    link("Zoom out", { zoom: null }, adjust),
  ]);
}

/**
 * How many frames match anywhere in the graph, and a way to the widest.
 * @param {Frame[]} frames
 * @param {Box[]} boxes
 * @param {(frame: Frame) => boolean} matches
 */
function searchResults(frames, boxes, matches) {
  const found = frames.filter(matches).sort((a, b) => b.seconds - a.seconds);
  if (found.length === 0) return ["No frame matches."];
  const seconds = sum(outermost(frames, matches).map((frame) => frame.seconds));
  const unseen = found.length - boxes.filter((box) => matches(box.frame)).length;
  return [
    element("span", "", [`${countOf(found.length, "frame")} with ${time(seconds)}, ${
      percent(seconds / frames[0].seconds)} of all.${
      unseen > 0 ? ` ${count(unseen)} ${unseen > 1 ? "are" : "is"} outside the zoom, or too narrow.` : ""}`]),
    ...found.slice(0, LISTED_MATCHES).map((frame) =>
      link(`${shortName(frame.name)} (${time(frame.seconds)})`, { zoom: frame.id }, adjust)),
  ];
}

/**
 * The frame beside one, or the nearest above or below its left end.
 * @param {Box[]} boxes
 * @param {Box} from
 * @param {number} columns
 * @param {number} rows
 */
function neighbour(boxes, from, columns, rows) {
  if (rows) return boxes.find(({ frame }) => (rows < 0 ? frame === from.frame.parent : frame.parent === from.frame));
  const row = boxes.filter((box) => box.depth === from.depth);
  return row[Math.max(0, Math.min(row.length - 1, row.indexOf(from) + columns))];
}

/** @param {boolean} withWaits */
function waitSwitch(withWaits) {
  const box = keyed("Waits", element("input"));
  Object.assign(box, { type: "checkbox", checked: withWaits });
  box.addEventListener("change", () => adjust({ waits: box.checked ? null : "off" }));
  return element("label", "", [box, " Show waits"]);
}

/** @param {Frame[]} frames */
function flameParts(frames) {
  const [root] = frames;
  const focus = frames.find((frame) => frame.id === word("zoom")) || root;
  const boxes = layOut(focus);
  const focusDepth = boxes.findIndex((box) => box.frame === focus);
  const readout = element("p", "readout quiet");
  const results = element("p", "tools matches");
  const buttons = boxes.map(({ frame, depth, left, width }) => {
    const className = depth < focusDepth ? "above" : frame.isWait ? "wait" : "";
    const made = keyed(`Frame ${frame.id}`, button(shortName(frame.name), () => adjust({ zoom: frame.id }), className));
    made.title = legible(frameFigures(frame, root));
    made.tabIndex = frame === focus ? 0 : -1;
    for (const event of ["mouseenter", "focus"]) made.addEventListener(event, () => fill(readout, [made.title]));
    Object.assign(made.style, { top: `${depth * FRAME_PIXELS}px`, left: `${100 * left}%`, width: `${100 * width}%` });
    return made;
  });
  const pane = element("div", "flame", buttons);
  pane.style.height = `${(boxes[boxes.length - 1].depth + 1) * FRAME_PIXELS}px`;
  followArrows(pane, (columns, rows, event) => {
    const next = neighbour(boxes, boxes[buttons.findIndex((made) => made === event.target)], columns, rows);
    if (next) buttons[boxes.indexOf(next)].focus();
  });

  function markMatches() {
    const sought = word("find").trim().toLowerCase();
    /** @param {Frame} frame */
    const matches = (frame) => sought !== "" && frame !== root && frame.name.toLowerCase().includes(sought);
    boxes.forEach(({ frame }, index) => buttons[index].classList.toggle("found", matches(frame)));
    fill(results, sought ? searchResults(frames, boxes, matches) : []);
  }
  const search = searchBox("frames", word("find"), (words) => {
    remember({ find: words });
    markMatches();
  });
  results.setAttribute("aria-live", "polite");
  markMatches();
  const isStale = word("zoom") !== "" && focus === root;
  return {
    search,
    parts: [results, isStale && remark("The frame that the address zooms to is not in this graph."),
      zoomLine(focus, root), pane, readout],
  };
}

export function flameBlock() {
  if (!data.sampling) return null;
  const withWaits = word("waits") !== "off";
  const tree = selectedFrames(withWaits);
  if (!tree) return block("Flame graph", [], [element("p", "warning", [whyNotFollowed()])]);
  const tools = [tree.hasWaits && waitSwitch(withWaits)];
  if (tree.frames.length === 0) return block("Flame graph", tools, [remark("There are no samples to draw.")]);
  const { search, parts } = flameParts(tree.frames);
  return block("Flame graph", [...tools, search], [
    ...parts,
    remark(widthRemarks(data.sampling, withWaits && tree.hasWaits, tree.frames)),
    tree.leftOut > 0 && remark(
      `This file leaves out ${countOf(tree.leftOut, "narrow frame")}; mpiprof report --all keeps them.`),
  ]);
}
