// The picture of ranks by time, with its phases and its axis.
import { adjust, word } from "./address.js";
import { costByBin } from "./breakdowns.js";
import { data, largest, OTHERS, unpacked, valueIn } from "./data.js";
import { block, button, chooser, element, fill, keyed, legible, remark, slug } from "./dom.js";
import { time } from "./figures.js";
import { followKeys, followPointer } from "./gestures.js";
import { laneBoxes, mixesColours, paintLanes } from "./lanes.js";
import { layersOf } from "./layers.js";
import { ranksLink } from "./links.js";
import { currentSelection, meanFraction, selectedRanks, selectStretch } from "./selection.js";
import { edges, stretchName, stretchNear } from "./stretches.js";

/** @typedef {import("./data.js").Lane} Lane */
/** @typedef {import("./data.js").Timeline} Timeline */

const MOST_TICKS = 10;
/** A later tick has no room for its label. */
const LAST_TICK = 0.95;

/** It outlasts the picture, which each change of the selection draws anew. */
const timelinePoint = { lane: 0, column: 0 };

/** @param {number} across A fraction of the picture's width. */
function secondsAt(across) {
  return edges[0].at_s + across * (edges[edges.length - 1].at_s - edges[0].at_s);
}

/** @param {number} seconds */
function acrossAt(seconds) {
  return (seconds - secondsAt(0)) / (secondsAt(1) - secondsAt(0));
}

/**
 * Puts an element over a span of time, as far as the picture has that.
 * @template {HTMLElement} Placed
 * @param {Placed} target
 * @param {number} from
 * @param {number} to
 */
function placed(target, from, to) {
  const [left, right] = [from, to].map((seconds) => Math.max(0, Math.min(1, acrossAt(seconds))));
  Object.assign(target.style, { left: `${100 * left}%`, width: `${100 * (right - left)}%` });
  return target;
}

/**
 * To as many places as tell it from a moment that is one step away.
 * @param {number} seconds
 * @param {number} step
 */
function moment(seconds, step) {
  return `${seconds === 0 ? 0 : seconds.toFixed(Math.max(0, Math.ceil(-Math.log10(step) - 1e-9)))} s`;
}

function timeAxis() {
  const least = (secondsAt(1) - secondsAt(0)) / MOST_TICKS;
  const power = 10 ** Math.floor(Math.log10(least));
  const step = power * ([1, 2, 5].find((factor) => factor * power >= least) || 10);
  const ticks = [];
  for (let index = Math.ceil(secondsAt(0) / step); index * step <= secondsAt(LAST_TICK); index++) {
    const tick = element("span", "", [moment(index * step, step)]);
    tick.style.left = `${100 * acrossAt(index * step)}%`;
    ticks.push(tick);
  }
  return element("div", "axis", ticks);
}

/** @param {Timeline["phases"][number]} phase */
function phaseButton({ label, from_s: from, to_s: to }) {
  const own = stretchNear(from, to);
  const made = placed(button(label, () => selectStretch(own), ""), from, to);
  made.disabled = !own;
  made.title = own ? `${label}, ${stretchName(own)}` : label;
  const { stretch } = currentSelection();
  made.setAttribute("aria-pressed",
    String(own !== null && stretch !== null && own.first === stretch.first && own.end === stretch.end));
  return keyed(`Phase ${from}`, made);
}

/** @param {Lane} lane */
function isWholeJob(lane) {
  return lane.is_summary && lane.first !== OTHERS;
}

/** The whole job's lane stays, to compare with. */
function laneFilter() {
  const { ranks, thread } = currentSelection();
  const numbers = selectedRanks().map((choice) => choice.rank);
  /** @param {Lane} lane */
  return (lane) => isWholeJob(lane) || (ranks === null && thread === null) ||
    (numbers.some((rank) => lane.first <= rank && rank <= lane.last) &&
      (thread === null || lane.threads !== (thread === 0 ? "later" : "first")));
}

/**
 * Where the picture holds more than the selection.
 * @param {Lane[]} lanes
 */
function laneWarnings(lanes) {
  const { ranks, thread, region } = currentSelection();
  const own = lanes.filter((lane) => !isWholeJob(lane));
  /** @param {Lane} lane */
  const holdsOtherThreads = (lane) => lane.threads !== "first" && selectedRanks().some((choice) =>
    lane.first <= choice.rank && choice.rank <= lane.last && choice.threads.length > (lane.threads === "all" ? 1 : 2));
  return [
    ranks !== null && own.some((lane) => lane.first < lane.last) &&
      "A row is a block of ranks, so it holds more than those selected.",
    thread !== null && own.some(holdsOtherThreads) &&
      `Rows sum several threads, and are not of thread ${thread} alone.`,
    region !== null && "Rows are of all the code, in the region or not. The strip above them shows when it ran.",
  ].map((text) => text !== false && element("p", "warning", [text]));
}

/** @param {Timeline} timeline */
function regionStrip({ coarse_edges: bins }) {
  const { region } = currentSelection();
  if (region === null) return [];
  const name = data.choices.regions[region].name;
  const seconds = costByBin("region_tree", (table, row) => valueIn(table, row, "name") === name);
  const rates = bins.slice(1).map((end, bin) => (seconds.get(bin) || 0) / (end.at_s - bins[bin].at_s));
  const bars = rates.map((perSecond, bin) => {
    const bar = placed(element("div"), bins[bin].at_s, bins[bin + 1].at_s);
    bar.style.height = `${100 * perSecond / largest(rates) || 0}%`;
    bar.title = legible(`${name}: ${time(seconds.get(bin) || 0)}`);
    return bar;
  });
  return [element("div"), element("div", "strip", bars)];
}

/**
 * @param {Lane} lane
 * @param {string} label
 */
function laneLink(lane, label) {
  if (isWholeJob(lane)) return label === lane.label && meanFraction() !== null ? "mean" : label;
  return ranksLink(label, data.choices.ranks.map((choice) => choice.rank)
    .filter((rank) => lane.first <= rank && rank <= lane.last));
}

/**
 * Each lane's label, and the pattern that shows where it has no data.
 * @param {import("./lanes.js").LaneBox[]} boxes
 * @param {Lane[]} lanes
 */
function laneMarks(boxes, lanes) {
  const labels = boxes.map(({ top, height, label }, index) => {
    const made = label !== null && element("span", "", [laneLink(lanes[index], label)]);
    if (made) made.style.top = `${top + height / 2}px`;
    return made;
  });
  const patterns = boxes.map(({ top, height }) => {
    const made = element("div", "absent");
    Object.assign(made.style, { top: `${top}px`, height: `${height}px`, backgroundPositionY: `${-top}px` });
    return made;
  });
  return { labels, patterns };
}

/** @param {Timeline} timeline */
function pictureBlock(timeline) {
  const { column_s: columnSeconds } = timeline;
  const phases = timeline.phases.filter((phase) => phase.to_s > secondsAt(0) && phase.from_s < secondsAt(1));
  const layers = layersOf(timeline, laneFilter());
  const titles = layers.map(([title]) => title);
  const layerIndex = Math.max(0, titles.map(slug).indexOf(word("colour")));
  const layer = layers[layerIndex][1]();
  const boxes = laneBoxes(layer.lanes);
  const canvas = element("canvas");
  const [margin, area, chosen, cursor, key] =
    ["margin", "plot", "chosen", "cursor", "legend"].map((className) => element("div", className));
  const readout = element("p", "readout", ["Point at the picture, or tap it, for its figures."]);
  const point = timelinePoint;
  /** @type {typeof point | null} */
  let pinned = null;

  function draw() {
    const { labels, patterns } = laneMarks(boxes, layer.lanes);
    canvas.height = boxes[boxes.length - 1].top + boxes[boxes.length - 1].height;
    area.style.height = `${canvas.height}px`;
    margin.style.width = `${Math.max(5, ...layer.lanes.map((lane) => lane.label.length))}ch`;
    cursor.hidden = true;
    paintLanes(canvas, layer, boxes);
    const boundaries = phases.slice(1).map(({ from_s: at }) => placed(element("div", "boundary"), at, at));
    fill(area, [...patterns, canvas, ...boundaries, chosen, cursor]);
    fill(margin, labels);
    fill(key, [...layer.key, element("span", "", [element("span", "swatch absent"), "No data"]),
      Boolean(layer.isStacked) && boxes.some(mixesColours) &&
        element("span", "quiet", ["Thin rows mix these colours. The menu has each state alone."])]);
  }

  /** @type {import("./gestures.js").Plot["movePoint"]} */
  function movePoint(columns, lanes) {
    point.column = Math.max(0, Math.min(canvas.width - 1, point.column + columns));
    point.lane = Math.max(0, Math.min(boxes.length - 1, point.lane + lanes));
    const from = secondsAt(0) + point.column * columnSeconds;
    const to = Math.min(from + columnSeconds, secondsAt(1));
    const phase = phases.length > 1 && phases.find((each) => each.to_s > (from + to) / 2);
    const { top, height } = boxes[point.lane];
    Object.assign(placed(cursor, from, to).style, { top: `${top}px`, height: `${height}px` });
    cursor.hidden = false;
    const lane = layer.lanes[point.lane];
    fill(readout, [laneLink(lane, lane.name), `, ${moment(from, columnSeconds / 2)} to ${
      moment(to, columnSeconds / 2)}${phase ? ` (${phase.label})` : ""}: ${
      layer.figures(point.lane, point.column) || "no data"}`]);
    return from;
  }

  /** @type {import("./gestures.js").Plot} */
  const plot = {
    area,
    secondsAt,
    movePoint,
    pointAt(seconds, pixelsDown) {
      point.column = Math.floor((seconds - secondsAt(0)) / columnSeconds);
      point.lane = boxes.filter((box) => box.top <= pixelsDown).length - 1;
      movePoint(0, 0);
    },
    pin() {
      pinned = { ...point };
    },
    returnToPin() {
      if (!pinned) return;
      Object.assign(point, pinned);
      movePoint(0, 0);
    },
    outline(stretch) {
      chosen.hidden = !stretch;
      if (stretch) placed(chosen, edges[stretch.first].at_s, edges[stretch.end].at_s);
    },
  };
  canvas.width = unpacked(timeline.state_lanes[0].profiled).length;
  canvas.style.width = `${100 * acrossAt(secondsAt(0) + canvas.width * columnSeconds)}%`;
  keyed("Timeline", area).tabIndex = 0;
  area.setAttribute("role", "application");
  area.setAttribute("aria-label", "Ranks over time. Arrow keys read it, and with Shift they select a stretch.");
  readout.setAttribute("aria-live", "polite");
  followPointer(plot);
  followKeys(plot);
  plot.outline(currentSelection().stretch);
  draw();

  const phaseRow = element("div", "phases", phases.map(phaseButton));
  const menu = chooser("Colour by", titles, layerIndex,
    (index) => adjust({ colour: index ? slug(titles[index]) : null }));
  return block("Ranks over time", [menu], [
    ...laneWarnings(layer.lanes),
    element("div", "timeline",
      [element("div"), phaseRow, ...regionStrip(timeline), margin, area, element("div"), timeAxis()]),
    key,
    readout,
    ...timeline.remarks.map((text) => element("p", "", [text])),
    remark(`Drag across the picture${phases.length > 1 ? ", or click a phase," : ""} to select a stretch. ` +
      `Shift with the arrow keys does the same, and Escape clears it. A column is ${time(columnSeconds)}.`),
  ]);
}

export function timelineBlock() {
  if (data.timeline) return pictureBlock(data.timeline);
  return data.why_no_timeline && remark(`This report has no picture over time: ${data.why_no_timeline}.`);
}
