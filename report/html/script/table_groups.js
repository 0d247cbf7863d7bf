// A list of tables and pictures under the selection. Those that cannot follow it are put aside, and say so.
import { remember, word } from "./address.js";
import { element, remark } from "./dom.js";
import { listed } from "./figures.js";
import { selectedRanksTable } from "./ranks.js";
import { selectedTable } from "./selected_tables.js";
import { scopeBadge, selectedParts } from "./selection.js";
import { tableBlock } from "./table.js";

/** @typedef {import("./data.js").Table} Table */
/** @typedef {{title: string, draw: () => HTMLElement | null}} Unfollowed */

/** @param {Unfollowed[]} views */
function asideBlock(views) {
  const content = element("div");
  const names = listed(selectedParts().map(({ name }) => name));
  const titles = new Set(views.map(({ title }) => title.replace(/[,:].*/, "")));
  const fold = element("details", "block aside", [
    element("summary", "", [`Not available for ${names}. Show for the whole job: ${[...titles].join("; ")}`]),
    content,
  ]);
  function draw() {
    if (!fold.open || content.firstChild) return;
    for (const made of views.flatMap((view) => view.draw() || [])) {
      made.querySelector("h3")?.after(/** @type {HTMLElement} */ (scopeBadge({})));
      content.append(made);
    }
  }
  fold.open = word("whole") === "shown";
  fold.addEventListener("toggle", () => {
    if (fold.isConnected) remember({ whole: fold.open ? "shown" : null });
    draw();
  });
  draw();
  return fold;
}

/**
 * @param {Table[]} tables
 * @param {{pictures?: Unfollowed[], narrow?: (table: Table) => Table, prefix?: string}} options The pictures
 *   that cannot follow the selection, what leaves only some of a table's rows, and as for tableBlock().
 */
export function tableGroup(tables, { pictures = [], narrow = (table) => table, prefix = "" } = {}) {
  const aside = [...pictures];
  const empty = [];
  const blocks = [];
  for (const whole of tables) {
    const followed = selectedTable(whole) || (whole.path === "ranks" && selectedRanksTable(whole));
    const table = narrow(followed || whole);
    const { title } = table;
    if (title === null) continue;
    if (!followed) aside.push({ title, draw: () => tableBlock(table, { prefix }) });
    else if (followed !== whole && table.rows.length === 0 && table.left_out === 0) empty.push(title);
    else blocks.push(tableBlock(table, { prefix }));
  }
  return [
    ...blocks,
    empty.length > 0 && remark(`The selection has no rows in: ${empty.join("; ")}.`),
    aside.length > 0 && asideBlock(aside),
  ];
}
