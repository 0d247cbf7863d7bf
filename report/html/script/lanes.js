// Lays out the timeline's rows, and paints them.

/** @typedef {{top: number, height: number, label: string | null}} LaneBox In pixels. */

const TALLEST_LANE = 36;
const ALL_LANES = 420;
const LABEL_PIXELS = 16;
const SUMMARY_GAP = 8;
/** A lower lane has no room to stack a cell's colours, and mixes them. */
const LEAST_STACKED = 6;

/**
 * @param {import("./data.js").Lane[]} lanes
 * @returns {LaneBox[]}
 */
export function laneBoxes(lanes) {
  const plain = lanes.filter((lane) => !lane.is_summary).length;
  const usual = lanes.length === 1 ? 2 * TALLEST_LANE
    : Math.max(2, Math.min(TALLEST_LANE, Math.floor(ALL_LANES / plain)));
  const labelStep = 2 ** Math.ceil(Math.log2(Math.max(1, LABEL_PIXELS / usual)));
  let bottom = 0;
  let position = 0;
  return lanes.map((lane, index) => {
    const standsApart = index > 0 && (lane.is_summary || lanes[index - 1].is_summary);
    const top = bottom + (standsApart ? SUMMARY_GAP : Number(index > 0 && usual >= LEAST_STACKED));
    const height = lane.is_summary ? TALLEST_LANE : usual;
    bottom = top + height;
    return { top, height, label: lane.is_summary || position++ % labelStep === 0 ? lane.label : null };
  });
}

/** @param {LaneBox} box */
export function mixesColours(box) {
  return box.height < LEAST_STACKED;
}

/**
 * Gives a pixel the mean colour of the parts between two heights, which are fractions of the cell's.
 * @param {Uint8ClampedArray} pixels
 * @param {number} start
 * @param {import("./layers.js").Part[]} parts
 * @param {number} low
 * @param {number} high
 */
function mixInto(pixels, start, parts, low, high) {
  let [red, green, blue, covered, below] = [0, 0, 0, 0, 0];
  for (const { colour, fraction } of parts) {
    const weight = Math.max(0, Math.min(high, below + fraction) - Math.max(low, below));
    red += weight * colour[0];
    green += weight * colour[1];
    blue += weight * colour[2];
    covered += weight;
    below += fraction;
  }
  pixels[start] = red / covered;
  pixels[start + 1] = green / covered;
  pixels[start + 2] = blue / covered;
  pixels[start + 3] = 255 * covered / (high - low);
}

/**
 * The canvas has a pixel for each column. It stays clear where there is no data.
 * @param {HTMLCanvasElement} canvas
 * @param {import("./layers.js").Layer} layer
 * @param {LaneBox[]} boxes
 */
export function paintLanes(canvas, layer, boxes) {
  const image = new ImageData(canvas.width, canvas.height);
  boxes.forEach((box, lane) => {
    const { top, height } = box;
    const stacks = !mixesColours(box);
    for (let column = 0; column < image.width; column++) {
      const parts = layer.parts(lane, column);
      for (let up = 0; up < height; up++) {
        const start = 4 * ((top + height - 1 - up) * image.width + column);
        mixInto(image.data, start, parts, stacks ? up / height : 0, stacks ? (up + 1) / height : 1);
      }
    }
  });
  /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d")).putImageData(image, 0, 0);
}
