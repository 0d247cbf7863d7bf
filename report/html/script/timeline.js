// The picture of ranks by time, with its phases and its axis.
import { data, unpacked } from "./data.js";
import { block, button, chooser, element, fill, remark } from "./dom.js";
import { time } from "./figures.js";
import { followKeys, followPointer } from "./gestures.js";
import { laneBoxes, mixesColours, paintLanes } from "./lanes.js";
import { layersOf } from "./layers.js";
import { changeSelection, followSelection } from "./selection.js";
import { stretchBlock } from "./stretch_figures.js";
import { edges, stretchName, stretchNear } from "./stretches.js";

/** @typedef {import("./data.js").Timeline} Timeline */

const MOST_TICKS = 10;
/** A later tick has no room for its label. */
const LAST_TICK = 0.95;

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
  const made = placed(button(label, () => changeSelection({ stretch: own }), ""), from, to);
  made.disabled = !own;
  made.title = own ? `${label}, ${stretchName(own)}` : label;
  followSelection(({ stretch }) => made.setAttribute("aria-pressed",
    String(own !== null && stretch !== null && own.first === stretch.first && own.end === stretch.end)));
  return made;
}

/**
 * Each lane's label, and the pattern that shows where it has no data.
 * @param {import("./lanes.js").LaneBox[]} boxes
 */
function laneMarks(boxes) {
  const labels = boxes.filter((box) => box.label !== null).map(({ top, height, label }) => {
    const made = element("span", "", [label]);
    made.style.top = `${top + height / 2}px`;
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
  const layers = layersOf(timeline);
  const canvas = element("canvas");
  const [margin, area, chosen, cursor, key] =
    ["margin", "plot", "chosen", "cursor", "legend"].map((className) => element("div", className));
  const readout = element("p", "readout", ["Point at the picture, or tap it, for its figures."]);
  const point = { lane: 0, column: 0 };
  let layer = layers[0][1]();
  let boxes = laneBoxes(layer.lanes);

  function draw() {
    const { labels, patterns } = laneMarks(boxes);
    canvas.height = boxes[boxes.length - 1].top + boxes[boxes.length - 1].height;
    area.style.height = `${canvas.height}px`;
    margin.style.width = `${Math.max(...layer.lanes.map((lane) => lane.label.length))}ch`;
    cursor.hidden = true;
    paintLanes(canvas, layer, boxes);
    const boundaries = phases.slice(1).map(({ from_s: at }) => placed(element("div", "boundary"), at, at));
    fill(area, [...patterns, canvas, ...boundaries, chosen, cursor]);
    fill(margin, labels);
    fill(key, [...layer.key, element("span", "", [element("span", "swatch absent"), "No data"]),
      Boolean(layer.isStacked) && boxes.some(mixesColours) &&
        element("span", "quiet", ["Thin rows mix these colours. The menu has each state alone."])]);
  }

  /** @param {number} index */
  function switchLayer(index) {
    layer = layers[index][1]();
    boxes = laneBoxes(layer.lanes);
    fill(readout, []);
    draw();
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
    fill(readout, [`${layer.lanes[point.lane].name}, ${moment(from, columnSeconds / 2)} to ${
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
    outline(stretch) {
      chosen.hidden = !stretch;
      if (stretch) placed(chosen, edges[stretch.first].at_s, edges[stretch.end].at_s);
    },
  };
  canvas.width = unpacked(timeline.state_lanes[0].profiled).length;
  canvas.style.width = `${100 * acrossAt(secondsAt(0) + canvas.width * columnSeconds)}%`;
  area.tabIndex = 0;
  area.setAttribute("role", "application");
  area.setAttribute("aria-label", "Ranks over time. Arrow keys read it, and with Shift they select a stretch.");
  readout.setAttribute("aria-live", "polite");
  followPointer(plot);
  followKeys(plot);
  followSelection(({ stretch }) => plot.outline(stretch));
  draw();

  const phaseRow = element("div", "phases", phases.map(phaseButton));
  return block("Ranks over time", [chooser("Colour by", layers.map(([title]) => title), switchLayer)], [
    element("div", "timeline", [element("div"), phaseRow, margin, area, element("div"), timeAxis()]),
    key,
    readout,
    ...timeline.remarks.map((text) => element("p", "", [text])),
    remark(`Drag across the picture${phases.length > 1 ? ", or click a phase," : ""} to select a stretch. ` +
      `Shift with the arrow keys does the same, and Escape clears it. A column is ${time(columnSeconds)}.`),
  ]);
}

export function timelineBlocks() {
  if (data.timeline) return [pictureBlock(data.timeline), stretchBlock(data.timeline)];
  return [data.why_no_timeline && remark(`This report has no picture over time: ${data.why_no_timeline}.`)];
}
