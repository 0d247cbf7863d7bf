// Point-to-point traffic from each rank to each other.
import { data } from "./data.js";
import { block, chooser, element, fill } from "./dom.js";
import { bytes, count, countOf, rankName } from "./figures.js";
import { rampBar, rampScale } from "./ramp.js";

/** @param {import("./data.js").RankSpan} span */
function spanName({ first, last }) {
  if (first === null) return "the other ranks";
  return first === last ? `rank ${first}` : `ranks ${first}-${rankName(last)}`;
}

/**
 * On a logarithmic scale. A cell with no traffic stays empty. Returns the scale's ends.
 * @param {HTMLCanvasElement} canvas
 * @param {number[]} cells
 */
function paintCells(canvas, cells) {
  const { least, most, colourOf } = rampScale(cells, Math.log);
  const image = new ImageData(canvas.width, canvas.height);
  cells.forEach((value, index) => {
    if (value > 0) image.data.set([...colourOf(value), 255], 4 * index);
  });
  /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d")).putImageData(image, 0, 0);
  return [least, most];
}

export function heatMapBlock() {
  const map = data.heat_map;
  if (!map) return null;
  const side = map.axis.length;
  const canvas = element("canvas");
  canvas.width = canvas.height = side;
  canvas.setAttribute("role", "img");
  canvas.setAttribute("aria-label", "Traffic between ranks. The table of rank pairs has its figures.");
  const scale = element("div", "ends");
  const readout = element("p", "readout quiet", ["Point at a cell for its figures."]);

  /** @param {string[]} labels */
  const spans = (labels) => labels.map((label) => element("span", "", [label]));
  /** @param {number} choice */
  const paint = (choice) => {
    const [least, most] = paintCells(canvas, choice ? map.messages : map.bytes).map(choice ? count : bytes);
    fill(scale, spans([least, "logarithmic", most]));
  };
  canvas.addEventListener("pointermove", (event) => {
    const [from, to] = [event.offsetY / canvas.clientHeight, event.offsetX / canvas.clientWidth]
      .map((fraction) => Math.max(0, Math.min(side - 1, Math.floor(fraction * side))));
    const cell = from * side + to;
    fill(readout, [`From ${spanName(map.axis[from])} to ${spanName(map.axis[to])}: ${
      countOf(map.messages[cell], "message")}, ${bytes(map.bytes[cell])}`]);
  });
  paint(0);

  const [first, last] = [map.axis[0].first, map.axis[side - 1].last].map(rankName);
  const parts = [
    null, element("div", "ends", spans([first, data.job.folded_ranks ? "to listed rank" : "to rank", last])),
    element("div", "ends down", spans([first, "from", last])), canvas,
    null, rampBar(),
    null, scale,
  ];
  return block("Rank to rank", [chooser("Figure", ["Bytes", "Messages"], paint)],
    [element("div", "map", parts.map((part) => part || element("span"))), readout]);
}
