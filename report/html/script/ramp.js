// A scale of colours for amounts.
import { element } from "./dom.js";

/** Along viridis, whose lightness rises evenly for every kind of colour vision. */
const RAMP = [[68, 1, 84], [59, 82, 139], [33, 145, 140], [94, 201, 98], [253, 231, 37]];

/** @param {number} fraction */
export function rampColour(fraction) {
  const position = fraction * (RAMP.length - 1);
  const below = Math.min(Math.floor(position), RAMP.length - 2);
  return RAMP[below].map((low, index) => low + (RAMP[below + 1][index] - low) * (position - below));
}

export function rampBar() {
  const bar = element("div", "ramp");
  bar.style.background = `linear-gradient(90deg, ${RAMP.map((colour) => `rgb(${colour})`)})`;
  return bar;
}

/**
 * From the least of the values above 0 to the most.
 * @param {number[]} values
 * @param {(value: number) => number} spacing Such as Math.log.
 */
export function rampScale(values, spacing) {
  const most = values.reduce((high, value) => Math.max(high, value), 0);
  const least = values.reduce((low, value) => (value > 0 ? Math.min(low, value) : low), most);
  const [from, to] = [least, most].map((end) => spacing(end));
  /** @param {number} value */
  const colourOf = (value) => rampColour(to > from ? (spacing(value) - from) / (to - from) : 0.5);
  return { least, most, colourOf };
}
