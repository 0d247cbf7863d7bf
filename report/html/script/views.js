// What each tab shows.
import { link } from "./address.js";
import { coarseBinsRemark } from "./breakdowns.js";
import { data, tablesAt } from "./data.js";
import { element, halves, paragraphs, prose, remark, section, slug } from "./dom.js";
import { findingBlocks } from "./findings.js";
import { flameBlock } from "./flame.js";
import { heatMapBlock } from "./heat_map.js";
import { withLinks } from "./links.js";
import { efficiencyBlock, timeBlock } from "./overview.js";
import { everyRankBlock, foldedRanksRemark } from "./ranks.js";
import { mainTableAt, selectedTable } from "./selected_tables.js";
import { follows, hasSelection, meanFraction, scopeBadge, selectionCommand } from "./selection.js";
import { sizesBlock } from "./sizes.js";
import { sourceBlock } from "./source.js";
import { sourceFiles } from "./source_files.js";
import { tableBlock } from "./table.js";
import { tableGroup } from "./table_groups.js";
import { timelineBlock } from "./timeline.js";

/** @typedef {import("./dom.js").Child} Child */
/** @typedef {{name: string, title: string, draw: () => Child[]}} View Its name is that in the address. */

const BRIEF_ROWS = 6;
const BRIEF_HEADINGS = ["Self", "Time", "Share", "Job mean", "Wait"];
/** The tables whose first rows are in the summary, their titles there, and their columns of names. */
const BRIEF_TABLES = [
  { path: "samples.functions", title: "Hottest functions", names: ["Function", "In"] },
  { path: "mpi.sites", title: "Longest MPI call sites", names: ["Call", "Where"] },
  { path: "openmp.constructs", title: "Longest OpenMP constructs", names: ["Kind", "Where"] },
  { path: "region_tree", title: "Regions", names: ["Region"] },
];

/** The first paragraph says that the job did not finish, say, and is on every view. */
export const [firstWarning, ...laterWarnings] = data.warnings.trim().split(/\n\s*\n/);

/** @param {string} path */
function subjectOf(path) {
  return tablesAt(path)[0].subject;
}

/** @param {string} subject */
function tablesOf(subject) {
  const tables = data.tables.filter((table) => table.subject === subject && table.is_measured);
  // The hot code belongs next to the flame graph, and how it was sampled after that.
  return tables.sort((a, b) => Number(a.path === "samples.states") - Number(b.path === "samples.states"));
}

/** @param {typeof BRIEF_TABLES[number]} brief */
function briefBlock({ path, title, names }) {
  const whole = mainTableAt(path);
  const table = whole && selectedTable(whole);
  if (!table || table.rows.length === 0) return null;
  const headings = table.columns.map((column) => column.heading);
  const kept = [...names, ...BRIEF_HEADINGS].map((heading) => headings.indexOf(heading)).filter((index) => index >= 0);
  const columns = kept.map((index) => table.columns[index]);
  const rows = table.rows.slice(0, BRIEF_ROWS).map((row) => kept.map((index) => row[index]));
  return tableBlock({ ...table, title, columns, rows, introduction: null, notes: [], left_out: 0 },
    { tool: link(`More under ${table.subject}`, { view: slug(table.subject) }) });
}

function binsRemark() {
  return coarseBinsRemark() && element("p", "bins quiet", [coarseBinsRemark()]);
}

/** The selection's own figures come first, and what is of the whole job after them. */
function summarySections() {
  const findings = section("Findings", [
    ...findingBlocks(), prose(laterWarnings.join("\n\n"), "", withLinks), paragraphs(data.remarks, "warning"),
  ], scopeBadge({}));
  const timeline = section("Timeline", [timelineBlock(), ...tableGroup(tablesOf(subjectOf("timeline")))]);
  const briefs = BRIEF_TABLES.map(briefBlock);
  const command = hasSelection() && selectionCommand();
  const remarks = [
    binsRemark(), command && remark("The same in a terminal:"), command && prose(command, "command"),
  ];
  if (meanFraction() !== null) {
    return [
      section("Beside the mean", [halves([timeBlock(), ...briefs]), ...remarks]),
      timeline,
      findings,
      section("The job", [halves([efficiencyBlock()])]),
    ];
  }
  const figures = [
    section("Overview", [halves([timeBlock(), efficiencyBlock()]), ...tableGroup(tablesOf(subjectOf("selection")))]),
    timeline,
    section("Costliest code", [halves(briefs), ...remarks]),
  ];
  return hasSelection() ? [...figures, findings] : [findings, ...figures];
}

function mpiBlocks() {
  const [hasMap, hasSizes] = [data.heat_map !== null, sizesBlock() !== null];
  const showsMap = follows({ ranks: true });
  const pictures = [
    ...(hasMap && !showsMap ? [{ title: "Rank to rank", draw: heatMapBlock }] : []),
    ...(hasSizes && hasSelection() ? [{ title: "Message sizes", draw: sizesBlock }] : []),
  ];
  const blocks = tableGroup(tablesOf(subjectOf("mpi.sites")), { pictures });
  const charts = halves([showsMap && heatMapBlock(), !hasSelection() && sizesBlock()]);
  // After the functions and the sites, which most readers come for.
  return [...blocks.slice(0, 2), charts, ...blocks.slice(2)];
}

/**
 * @param {string} subject
 * @returns {View}
 */
function subjectView(subject) {
  /** @returns {Child[]} */
  function blocks() {
    if (subject === subjectOf("mpi.sites")) return [binsRemark(), ...mpiBlocks()];
    const tables = tableGroup(tablesOf(subject));
    if (subject === subjectOf("ranks")) return [everyRankBlock(), foldedRanksRemark(), ...tables];
    return [binsRemark(), subject === subjectOf("samples.functions") && flameBlock(), ...tables];
  }
  return { name: slug(subject), title: subject.replace(/ and .*/, ""), draw: () => [section(subject, blocks())] };
}

/** @returns {View[]} */
export function allViews() {
  const inSummary = ["selection", "timeline"].map(subjectOf);
  const shown = data.tables.filter((table) => table.title !== null).map((table) => table.subject);
  const subjects = [...new Set([...["ranks", "samples.functions"].map(subjectOf), ...shown])]
    .filter((subject) => shown.includes(subject) && !inSummary.includes(subject));
  const source = { name: "source", title: "Source", draw: () => [section("Source", [sourceBlock()])] };
  const notes = paragraphs(data.notes.replace(/^\s*Notes\n/, ""));
  const views = [
    { name: "", title: "Summary", draw: summarySections },
    ...subjects.map(subjectView),
    ...(sourceFiles.length > 0 ? [source] : []),
    { name: "notes", title: "Notes", draw: () => [section("Notes", [notes])] },
  ];
  return [...views, { name: "all", title: "All", draw: () => views.flatMap((view) => view.draw()) }];
}
