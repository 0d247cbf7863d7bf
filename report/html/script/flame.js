// The flame graph, with callers above their callees. Only frames wide enough to see are elements.
import { list, sum } from "./data.js";
import { block, button, element, fill, legible, remark, searchBox } from "./dom.js";
import { countOf, functionName, percent, shortName, time, where } from "./figures.js";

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

/**
 * @param {Frame | null} parent
 * @param {string} name
 * @param {number} seconds
 */
function addFrame(parent, name, seconds, isWait = false) {
  /** @type {Frame} */
  const frame = { name, seconds, isWait, parent, children: [] };
  if (parent) parent.children.push(frame);
  return frame;
}

/**
 * @param {Frame} root
 * @param {import("./data.js").Row[]} nodes Each comes before those under it.
 */
function addStacks(root, nodes) {
  const path = [root];
  for (const node of nodes) {
    path.length = node.depth + 1;
    path.push(addFrame(path[node.depth], functionName(node), node.total_s + node.waiting_s, node.wait));
  }
}

/** @param {Frame} root */
function addFunctionsAndLines(root) {
  /** @param {import("./data.js").Row} row */
  const keyOf = (row) => `${row.module} ${row.function}`;
  /** @type {Map<string, Frame>} */
  const functions = new Map();
  for (const row of list("samples.functions").rows) {
    const frame = functions.get(keyOf(row)) || addFrame(root, functionName(row), 0);
    frame.seconds += row.self_s;
    functions.set(keyOf(row), frame);
  }
  for (const row of list("samples.lines").rows) {
    const frame = functions.get(keyOf(row));
    if (frame && row.line) addFrame(frame, where(row), row.self_s);
  }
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

export function flameBlock() {
  const tree = list("samples.tree");
  const root = addFrame(null, "all", 0);
  if (tree.rows.length) addStacks(root, tree.rows);
  else addFunctionsAndLines(root);
  root.seconds = sum(root.children.map((frame) => frame.seconds));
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
    remark(tree.rows.length
      ? "Width is sampled CPU time. Waits are hatched; one that sleeps has no width."
      : "Width is sampled useful time, by function and line. For callers, run with --stacks."),
    tree.leftOut > 0 && remark(
      `This file leaves out ${countOf(tree.leftOut, "frame")}; mpiprof report --all keeps them.`),
  ]);
}
