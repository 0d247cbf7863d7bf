// How many messages there were of each size, at one site or at all.
import { adjust, word } from "./address.js";
import { data, sum, tablesAt, valueIn } from "./data.js";
import { block, chooser, remark } from "./dom.js";
import { bytes, count, percent, where } from "./figures.js";
import { gauge } from "./states.js";

/** @typedef {{least: number, messages: number}} Size */

/** @param {Size[]} sizes */
function sizeGauges(sizes) {
  /** @type {Map<number, number>} */
  const classes = new Map();
  for (const { least, messages } of sizes) classes.set(least, (classes.get(least) || 0) + messages);
  const all = sum([...classes.values()]);
  return [...classes].sort(([a], [b]) => a - b).map(([least, messages]) =>
    gauge(least ? `${bytes(least)} to <${bytes(2 * least)}` : "Empty", "plain", messages / all,
      [percent(messages / all), count(messages)]));
}

export function sizesBlock() {
  if (data.is_stretch) return null;
  const [table] = tablesAt("mpi.sites.sizes");
  /** @type {Map<string, {name: string, sizes: Size[]}>} */
  const bySite = new Map();
  for (const row of table.rows) {
    const [call, place, least, messages] =
      ["name", "place", "least_bytes", "messages"].map((column) => valueIn(table, row, column));
    const key = JSON.stringify([call, place]);
    const site = bySite.get(key) || { name: `${call} at ${place ? where(place) : "(other)"}`, sizes: [] };
    site.sizes.push({ least, messages });
    bySite.set(key, site);
  }
  const sites = [...bySite.values()];
  if (sites.length === 0) return null;
  sites.unshift({ name: "All sites", sizes: sites.flatMap((site) => site.sizes) });
  const names = sites.map((site) => site.name);
  const chosen = Math.max(0, names.indexOf(word("sizes")));
  const menu = chooser("Site", names, chosen, (index) => adjust({ sizes: index ? names[index] : null }));
  return block("Message sizes", [menu], [
    ...sizeGauges(sites[chosen].sizes),
    table.left_out > 0 && remark("This file leaves out the rarest sizes, so these are of the others."),
  ]);
}
