// Charts with a column for each rank, from which one can be selected.
import { go } from "./address.js";
import { breakdownAt, costByRank } from "./breakdowns.js";
import { data, largest, newColumn, OTHERS, sum, valueIn } from "./data.js";
import { block, element, fill, remark } from "./dom.js";
import { rankName, time } from "./figures.js";
import { ranksLink, TO_SUMMARY } from "./links.js";
import { currentSelection, selectedRanks } from "./selection.js";
import { legend, shownStates, stackedBar, stateClass } from "./states.js";

/** @typedef {{label: string, className: string, seconds: Map<number, number>}} RankSeries By rank. */

const SKYLINE_COLUMNS = 256;
const SKYLINE_LABELS = 8;

/**
 * Where ranks must share a column, it shows the one with most of the first series: a mean would hide the
 * one that is late. The column of the folded ranks is their mean.
 * @param {string} title
 * @param {RankSeries[]} series
 * @param {import("./dom.js").Child} key
 */
export function rankChart(title, series, key = null) {
  const { ranks: selected, thread } = currentSelection();
  const ranks = data.choices.ranks.map(({ rank, weight }) =>
    ({ rank, seconds: series.map((each) => (each.seconds.get(rank) || 0) / weight) }));
  const tallest = largest(ranks.map(({ seconds }) => sum(seconds)));
  if (ranks.length < 2 || tallest === 0) return null;
  const step = Math.ceil(ranks.length / SKYLINE_COLUMNS);
  const shown = Array.from({ length: Math.ceil(ranks.length / step) }, (_, index) => {
    const group = ranks.slice(index * step, (index + 1) * step);
    const chosen = group.filter(({ rank }) => selected && selected.has(rank));
    return (chosen.length > 0 ? chosen : group)
      .reduce((most, other) => (other.seconds[0] > most.seconds[0] ? other : most));
  });
  const readout = element("p", "readout quiet", [`The tallest is ${time(tallest)}. ${
    step > 1 ? `Each column is the busiest of ${step} ranks. ` : ""}Click a rank to select it.`]);
  const columns = shown.map(({ rank, seconds }) => {
    const column = stackedBar(series.map(({ className }, index) =>
      ({ className, fraction: seconds[index] / tallest })));
    const times = series.map(({ label }, index) => `${label} ${time(seconds[index])}`).join(", ");
    column.classList.toggle("faint", selected !== null && !selected.has(rank));
    column.addEventListener("mouseenter", () =>
      fill(readout, [`${rank === OTHERS ? "Mean folded rank" : `Rank ${rank}`}: ${times}`]));
    column.addEventListener("click", () => go({ ...TO_SUMMARY, ranks: rankName(rank) }));
    return column;
  });
  const labelStep = Math.ceil(shown.length / SKYLINE_LABELS);
  const labels = shown.map(({ rank }, index) => {
    const label =
      (index % labelStep === 0 && index < shown.length - labelStep / 2 || index === shown.length - 1) &&
      element("span", "", [ranksLink(rankName(rank), [rank], thread)]);
    if (label) label.style.left = `${100 * (index + 0.5) / shown.length}%`;
    return label;
  });
  const chart = element("div", "", [element("div", "skyline", columns), element("div", "labels left", labels)]);
  chart.style.maxWidth = `${5 * shown.length}rem`;
  return block(title, [], [key, chart, readout]);
}

/** @returns {RankSeries[]} */
function statesByRank() {
  return shownStates.map((state) => ({
    label: state.label,
    className: stateClass(state),
    seconds: costByRank("states", (table, row) => valueIn(table, row, "name") === state.label),
  }));
}

export function everyRankBlock() {
  return rankChart("Every rank", statesByRank(), legend()) || element("div", "block", [legend()]);
}

export function foldedRanksRemark() {
  return data.job.folded_ranks > 0 && remark('The bar of rank "other" is the mean of its ranks.');
}

/**
 * In place of the table of ranks, which follows no thread, region or stretch. Null if this cannot either.
 * @param {import("./data.js").Table} whole
 * @returns {import("./data.js").Table | null}
 */
export function selectedRanksTable(whole) {
  if (!breakdownAt("states") || data.choices.ranks.length === 0) return null;
  const series = statesByRank();
  const columns = [
    newColumn("Rank", "rank", { is_key: true }),
    newColumn("Time", "states"),
    ...series.map(({ label }) => newColumn(label, "seconds")),
  ];
  const rows = selectedRanks().map(({ rank, weight }) => {
    const seconds = series.map((each) => each.seconds.get(rank) || 0);
    return [{ value: rank, label: rankName(rank) }, seconds.map((part) => part / weight), ...seconds];
  });
  return { ...whole, title: "Time by rank", introduction: null, notes: [], columns, rows, left_out: 0 };
}
