// How many messages there were of each size, at one site or at all.
import { list, sum } from "./data.js";
import { block, chooser, element, fill } from "./dom.js";
import { bytes, count, percent, where } from "./figures.js";
import { gauge } from "./states.js";

/** @param {import("./data.js").Row[]} sites */
function sizeGauges(sites) {
  /** @type {Map<number, number>} */
  const classes = new Map();
  for (const size of sites.flatMap((site) => site.sizes)) {
    classes.set(size.least_bytes, (classes.get(size.least_bytes) || 0) + size.messages);
  }
  const all = sum([...classes.values()]);
  return [...classes].sort(([a], [b]) => a - b).map(([least, messages]) =>
    gauge(least ? `${bytes(least)} to <${bytes(2 * least)}` : "Empty", "plain", messages / all,
      [percent(messages / all), count(messages)]));
}

export function sizesBlock() {
  const { rows, leftOut } = list("mpi.sites");
  const sites = rows.filter((site) => site.sizes.length > 0);
  if (sites.length === 0) return null;
  const pane = element("div", "", sizeGauges(sites));
  const choices = [leftOut ? "The sites in this file" : "All sites",
    ...sites.map((site) => `${site.name} at ${where(site)}`)];
  const menu = chooser("Site", choices,
    (index) => fill(pane, sizeGauges(index ? [sites[index - 1]] : sites)));
  return block("Message sizes", [menu], [pane]);
}
