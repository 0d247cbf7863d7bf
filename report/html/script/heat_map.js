// Point-to-point traffic from each rank to each other.
import { adjust, word } from "./address.js";
import { data, OTHERS } from "./data.js";
import { block, chooser, element, fill, keyed, narrowScreen, remark } from "./dom.js";
import { bytes, count, countOf, rankName } from "./figures.js";
import { followArrows } from "./gestures.js";
import { ranksLink } from "./links.js";
import { rampBar, rampScale } from "./ramp.js";
import { currentSelection } from "./selection.js";

/** @typedef {import("./data.js").RankSpan} RankSpan */

const MOST_LABELS = 16;
/** Of 255, for the traffic of ranks that are not selected. */
const FAINT = 45;

/** @param {RankSpan} span */
function ranksIn({ first, last }) {
  return data.choices.ranks.map(({ rank }) => rank)
    .filter((rank) => (first ?? OTHERS) <= rank && rank <= (last ?? OTHERS));
}

/** @param {RankSpan} span */
function spanName({ first, last }) {
  if (first === null) return "the other ranks";
  return first === last ? `rank ${first}` : `ranks ${first}-${rankName(last)}`;
}

/**
 * On a logarithmic scale. A cell with no traffic stays empty. Returns the scale's ends.
 * @param {HTMLCanvasElement} canvas
 * @param {number[]} cells
 * @param {boolean[]} isSelected For each row or column.
 */
function paintCells(canvas, cells, isSelected) {
  const { least, most, colourOf } = rampScale(cells, Math.log);
  const image = new ImageData(canvas.width, canvas.height);
  cells.forEach((value, index) => {
    const isFaint = !isSelected[index % canvas.width] && !isSelected[Math.floor(index / canvas.width)];
    if (value > 0) image.data.set([...colourOf(value), isFaint ? FAINT : 255], 4 * index);
  });
  /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d")).putImageData(image, 0, 0);
  return [least, most];
}

/**
 * @param {RankSpan[]} axis
 * @param {"left" | "top"} side
 */
function axisLabels(axis, side) {
  const digits = Math.max(...axis.map(({ first }) => rankName(first).length));
  const room = side === "top" ? MOST_LABELS : MOST_LABELS / (narrowScreen.matches ? 2 : 1) / (digits > 3 ? 2 : 1);
  const step = 2 ** Math.max(0, Math.ceil(Math.log2(axis.length / room)));
  const labels = element("div", `labels ${side}`, axis.map((span, index) => {
    const label = index % step === 0 && element("span", "", [ranksLink(rankName(span.first), ranksIn(span))]);
    if (label) label.style[side] = `${100 * (index + 0.5) / axis.length}%`;
    return label;
  }));
  if (side === "top") labels.style.width = `${digits}ch`;
  return labels;
}

/**
 * A cell that is clicked, tapped or reached by the keys stays, so that the pointer can go to its links.
 * @param {HTMLElement} area
 * @param {number} side
 * @param {(from: number, to: number) => void} show
 */
function followCells(area, side, show) {
  /** @type {number[] | null} */
  let kept = null;
  /** @param {number[]} cell */
  const inside = (cell) => cell.map((index) => Math.max(0, Math.min(side - 1, Math.floor(index))));
  /** @param {MouseEvent} event */
  const cellUnder = (event) => {
    const box = area.getBoundingClientRect();
    return inside([side * (event.clientY - box.top) / box.height, side * (event.clientX - box.left) / box.width]);
  };
  /** @param {number[]} cell */
  const keep = (cell) => {
    kept = cell;
    show(cell[0], cell[1]);
  };
  area.addEventListener("pointermove", (event) => {
    const [from, to] = cellUnder(event);
    show(from, to);
  });
  area.addEventListener("pointerdown", (event) => keep(cellUnder(event)));
  area.addEventListener("pointerleave", () => kept && keep(kept));
  area.addEventListener("focus", () => keep(kept || [0, 0]));
  followArrows(area, (columns, rows) => kept && keep(inside([kept[0] + rows, kept[1] + columns])));
}

export function heatMapBlock() {
  const map = data.heat_map;
  if (!map) return null;
  const { ranks } = currentSelection();
  const side = map.axis.length;
  const ofMessages = word("traffic") === "messages";
  const canvas = element("canvas");
  const cursor = element("div", "cursor");
  const area = keyed("Matrix", element("div", "cells", [canvas, cursor]));
  const readout = element("p", "readout", ["Point at a cell, or tap it, for its figures."]);
  canvas.width = canvas.height = side;
  cursor.hidden = true;
  area.tabIndex = 0;
  area.setAttribute("role", "application");
  area.setAttribute("aria-label", "Traffic between ranks. Arrow keys read it.");
  readout.setAttribute("aria-live", "polite");
  const isSelected = map.axis.map((span) => !ranks || ranksIn(span).some((rank) => ranks.has(rank)));
  const [least, most] =
    paintCells(canvas, ofMessages ? map.messages : map.bytes, isSelected).map(ofMessages ? count : bytes);

  followCells(area, side, (from, to) => {
    const [sender, receiver] = [map.axis[from], map.axis[to]].map((span) => ranksLink(spanName(span), ranksIn(span)));
    const [top, left, size] = [from, to, 1].map((cells) => `${100 * cells / side}%`);
    Object.assign(cursor.style, { top, left, width: size, height: size });
    cursor.hidden = false;
    fill(readout, ["From ", sender, " to ", receiver,
      `: ${countOf(map.messages[from * side + to], "message")}, ${bytes(map.bytes[from * side + to])}`]);
  });

  const noun = data.job.folded_ranks ? "listed rank" : "rank";
  const parts = [
    null, axisLabels(map.axis, "left"),
    axisLabels(map.axis, "top"), area,
    null, rampBar(),
    null, element("div", "ends", [least, "logarithmic", most].map((label) => element("span", "", [label]))),
  ];
  const grid = element("div", "map", parts.map((part) => part || element("span")));
  grid.style.maxWidth = `${Math.max(16, 4 * side)}rem`;
  const menu = chooser("Figure", ["Bytes", "Messages"], Number(ofMessages),
    (index) => adjust({ traffic: index ? "messages" : null }));
  return block("Rank to rank", [menu], [
    remark(`Each row is a ${noun} that sends, and each column one that receives.`),
    grid,
    readout,
    ranks && remark("Traffic between ranks that are not selected is faint."),
  ]);
}
