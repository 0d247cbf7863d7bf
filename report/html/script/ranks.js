// Each rank's and each thread's time, as stacked bars.
import { data, largest, list } from "./data.js";
import { block, element, fill, remark } from "./dom.js";
import { bytes, count, countOf, rankName, time } from "./figures.js";
import { legend, stackedBar, states } from "./states.js";
import { figureColumn, nameColumn, table, wayToRow } from "./table.js";

/** @typedef {import("./data.js").Row} Row */
/** @typedef {import("./table.js").Column} Column */

const SKYLINE_LEAST_RANKS = 17;
const SKYLINE_COLUMNS = 256;

/**
 * A row may sum many threads. Its bar is their mean, so that all bars can be compared.
 * @param {Row} row
 * @param {string} field
 */
function perThread(row, field) {
  return row[field] / (row.threads || row.stands_for);
}

/** @param {Row[]} rows */
function barMaker(rows) {
  const longest = largest(rows.map((row) => perThread(row, "measured_s")));
  return (/** @type {Row} */ row) => stackedBar(states.map(({ className, field }) =>
    ({ className, fraction: perThread(row, field) / longest })));
}

/**
 * @param {string} title
 * @param {Row[]} rows
 * @returns {Column[]}
 */
function stateColumns(title, rows) {
  const barOf = barMaker(rows);
  return [
    {
      title,
      value: (row) => perThread(row, "useful_s"),
      text: () => "",
      className: "wide",
      decorate: (cell, row) => cell.append(barOf(row)),
    },
    ...states.map((state) => figureColumn(state.title, state.field, time)),
  ];
}

/**
 * Where ranks must share a column, it shows the busiest: a mean would hide the one that is late.
 * @param {Row[]} ranks
 */
function skyline(ranks) {
  const barOf = barMaker(ranks);
  const step = Math.ceil(ranks.length / SKYLINE_COLUMNS);
  const readout = element("p", "readout quiet", [step > 1
    ? `Each column is the busiest of ${step} ranks. Click one to see its row.`
    : "Click a rank to see its row."]);
  const columns = [];
  for (let first = 0; first < ranks.length; first += step) {
    const rank = ranks.slice(first, first + step).reduce((busiest, other) =>
      (perThread(other, "useful_s") > perThread(busiest, "useful_s") ? other : busiest));
    const column = barOf(rank);
    column.addEventListener("mouseenter", () => fill(readout, [`Rank ${rankName(rank.rank)}: ${
      states.map((state) => `${state.title} ${time(rank[state.field])}`).join(", ")}`]));
    column.addEventListener("click", () => {
      const way = wayToRow(["Ranks"], (row) => row === rank);
      if (way) way();
    });
    columns.push(column);
  }
  const ends = [ranks[0], ranks[ranks.length - 1]].map((rank) =>
    element("span", "", [`rank ${rankName(rank.rank)}`]));
  return block("Every rank", [],
    [element("div", "skyline", columns), element("div", "ends", ends), readout]);
}

export function rankBlocks() {
  const ranks = list("ranks");
  const threads = list("threads");
  const rankColumn = { ...figureColumn("Rank", "rank", rankName), ascends: true };
  const folded = data.job.folded_ranks;
  return [
    element("div", "block", [legend(), folded > 0 && remark(
      `The first, the last and the outliers keep their own rows. Rank "other" sums ${
        countOf(folded, "rank")}, and its bar is their mean.`)]),
    ranks.rows.length >= SKYLINE_LEAST_RANKS && skyline(ranks.rows),
    table("Ranks", ranks, [
      rankColumn,
      nameColumn("Host", "host"),
      ...stateColumns("Mean thread", ranks.rows),
      figureColumn("Wall", "wall_s", time),
      figureColumn("Threads", "threads", count),
      figureColumn("Peak memory", "peak_rss_bytes", bytes),
      nameColumn("Cores", "cores"),
    ]),
    table("Threads", threads, [
      rankColumn,
      { ...figureColumn("Thread", "thread", count), ascends: true },
      nameColumn("Role", "role"),
      ...stateColumns("Time", threads.rows),
      figureColumn("CPU time", "cpu_s", time),
    ]),
  ];
}
