// The flame graph, with callers above their callees. Only frames wide enough to see are elements.
import { data, sum } from "./data.js";
import { block, button, element, fill, legible, remark, searchBox } from "./dom.js";
import { countOf, percent, shortName, time } from "./figures.js";

/**
 * @typedef {object} Frame
 * @property {string} name
 * @property {number} seconds
 * @property {boolean} isWait
 * @property {Frame | null} parent
 * @property {Frame[]} children
 */

const FRAME_PIXELS = 21;
const NARROWEST_FRAME = 0.002;

/** @param {import("./data.js").PackedFrame[]} packed Each comes after its parent. */
function treeOf(packed) {
  /** @type {Frame} */
  const root = { name: "all", seconds: 0, isWait: false, parent: null, children: [] };
  /** @type {Map<number | null, Frame>} */
  const frames = new Map([[null, root]]);
  for (const [id, parentId, name, seconds, isWait] of packed) {
    const parent = /** @type {Frame} */ (frames.get(parentId));
    const frame = { name, seconds, isWait: Boolean(isWait), parent, children: [] };
    parent.children.push(frame);
    frames.set(id, frame);
  }
  for (const frame of frames.values()) frame.children.sort((a, b) => b.seconds - a.seconds);
  root.seconds = sum(root.children.map((frame) => frame.seconds));
  return root;
}

/**
 * The frames to draw when `focus` fills the width. Lengths are fractions of that width.
 * @param {Frame} focus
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
  return { above: above.map((frame, depth) => ({ frame, depth, left: 0, width: 1 })), boxes };
}

/** @param {boolean} hasStacks */
function widthRemark(hasStacks) {
  if (data.is_stretch) return "Width is useful work. The waits under a function are not kept by time.";
  return hasStacks
    ? "Width is time, on a CPU or off it. Waits are hatched; sleep inside MPI or OpenMP has no width."
    : "Width is time outside MPI and OpenMP, by function and line. This profile has no call stacks.";
}

export function flameBlock() {
  const flame = data.flame;
  if (!flame) return null;
  const root = treeOf(flame.frames);
  if (!(root.seconds > 0)) return null;

  const pane = element("div", "flame");
  const readout = element("p", "readout quiet", ["Click a frame to zoom in, and one above it to zoom out."]);
  let focus = root;
  let sought = "";

  /**
   * @param {{frame: Frame, depth: number, left: number, width: number}} box
   * @param {string} className
   */
  function frameButton({ frame, depth, left, width }, className) {
    const name = shortName(frame.name);
    const made = button(name, () => { focus = frame; draw(); }, className);
    made.classList.toggle("found", sought !== "" && frame.name.toLowerCase().includes(sought));
    made.title = legible(`${name}: ${time(frame.seconds)}, ${percent(frame.seconds / root.seconds)} of all`);
    made.addEventListener("mouseenter", () => fill(readout, [made.title]));
    Object.assign(made.style,
      { top: `${depth * FRAME_PIXELS}px`, left: `${100 * left}%`, width: `${100 * width}%` });
    return made;
  }

  function draw() {
    const { above, boxes } = layOut(focus);
    fill(pane, [...above.map((box) => frameButton(box, "above")),
      ...boxes.map((box) => frameButton(box, box.frame.isWait ? "wait" : ""))]);
    pane.style.height = `${(boxes[boxes.length - 1].depth + 1) * FRAME_PIXELS}px`;
  }

  draw();
  return block("Flame graph", [searchBox("frames", (words) => { sought = words; draw(); })], [
    pane,
    readout,
    remark(widthRemark(flame.has_stacks)),
    flame.left_out > 0 && remark(
      `This file leaves out ${countOf(flame.left_out, "frame")}; mpiprof report --all keeps them.`),
  ]);
}
