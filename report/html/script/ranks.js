// Every rank's time in one chart, and the key to the bars in the tables of ranks and threads.
import { data, tablesAt, valueIn } from "./data.js";
import { block, element, fill, remark } from "./dom.js";
import { rankName, time } from "./figures.js";
import { legend, stateBar } from "./states.js";
import { longestBar, wayToRow } from "./table.js";

const SKYLINE_LEAST_RANKS = 17;
const SKYLINE_COLUMNS = 256;

/**
 * Where ranks must share a column, it shows the busiest: a mean would hide the one that is late.
 * @param {import("./data.js").Table} table
 */
function skyline(table) {
  const longest = longestBar(table);
  const ranks = table.rows.map((row) =>
    ({ row, rank: valueIn(table, row, "rank"), seconds: valueIn(table, row, "states") }));
  ranks.sort((a, b) => Number(a.rank === null) - Number(b.rank === null) || a.rank - b.rank);
  const step = Math.ceil(ranks.length / SKYLINE_COLUMNS);
  const readout = element("p", "readout quiet", [step > 1
    ? `Each column is the busiest of ${step} ranks. Click one to see its row.`
    : "Click a rank to see its row."]);
  const columns = [];
  for (let first = 0; first < ranks.length; first += step) {
    const { row, rank, seconds } = ranks.slice(first, first + step).reduce((busiest, other) =>
      (other.seconds[0] > busiest.seconds[0] ? other : busiest));
    const times = data.states.map((state) => `${state.label} ${time(valueIn(table, row, state.field))}`);
    const column = stateBar(seconds, longest);
    column.addEventListener("mouseenter", () => fill(readout, [`Rank ${rankName(rank)}: ${times.join(", ")}`]));
    column.addEventListener("click", () => {
      const way = wayToRow(["ranks"], (_, each) => each === row);
      if (way) way();
    });
    columns.push(column);
  }
  const ends = [ranks[0], ranks[ranks.length - 1]].map(({ rank }) =>
    element("span", "", [`rank ${rankName(rank)}`]));
  return block("Every rank", [],
    [element("div", "skyline", columns), element("div", "ends", ends), readout]);
}

export function rankBlocks() {
  const [ranks] = tablesAt("ranks");
  return [
    element("div", "block",
      [legend(), data.job.folded_ranks > 0 && remark('The bar of rank "other" is the mean of its ranks.')]),
    ranks.rows.length >= SKYLINE_LEAST_RANKS && skyline(ranks),
  ];
}
