// Puts the page together.
import { byId, data, tablesAt } from "./data.js";
import { element, fill, legible, prose } from "./dom.js";
import { flameBlock } from "./flame.js";
import { heatMapBlock } from "./heat_map.js";
import { overviewBlocks } from "./overview.js";
import { rankBlocks } from "./ranks.js";
import { currentSelection, followSelection, jumpTo } from "./selection.js";
import { sizesBlock } from "./sizes.js";
import { sourceBlocks } from "./source.js";
import { findingBlocks, heading } from "./summary.js";
import { tableBlock } from "./table.js";
import { timelineBlocks } from "./timeline.js";

/** @typedef {import("./dom.js").Child} Child */

/** For a section that does not follow the selection. */
function scopeBadge() {
  const badge = element("span", "scope");
  const words = data.is_stretch ? "all of this page's stretch" : "whole run";
  followSelection(({ stretch }) => fill(badge, [stretch && words]));
  return badge;
}

/** @param {[string, Child[]]} part A title and blocks. With no blocks, there is no section. */
function addSection([title, blocks]) {
  if (!blocks.some(Boolean)) return;
  const badge = !["Timeline", "Notes"].includes(title) && scopeBadge();
  const section = element("section", "", [element("h2", "", [title, badge]), ...blocks]);
  section.id = `${title.toLowerCase().replace(/\W+/g, "-")}-section`;
  const link = element("a", "", [title]);
  link.href = `#${section.id}`;
  link.addEventListener("click", (event) => {
    if (!currentSelection().stretch) return;
    event.preventDefault();
    jumpTo(section);
  });
  byId("report").append(section);
  byId("links").append(link);
}

function followTheme() {
  const classes = document.documentElement.classList;
  const dark = matchMedia("(prefers-color-scheme: dark)");
  classes.toggle("dark", dark.matches);
  dark.addEventListener("change", () => classes.toggle("dark", dark.matches));
  byId("theme").addEventListener("click", () => classes.toggle("dark"));
}

/** Each subject's pictures, and then its tables. */
function subjectSections() {
  const charts = [heatMapBlock(), sizesBlock()];
  /** @type {[string, Child[]][]} A picture goes with the subject of the table at a path. These come first. */
  const pictures = [
    ["timeline", timelineBlocks()],
    ["selection", []],
    ["ranks", rankBlocks()],
    ["regions", []],
    ["samples.functions", [flameBlock()]],
    ["mpi.pairs", [charts.some(Boolean) && element("div", "block halves", charts)]],
  ];
  const sections = new Map(pictures.map(([path, blocks]) => [tablesAt(path)[0].subject, blocks]));
  for (const table of data.tables) {
    sections.set(table.subject, [...sections.get(table.subject) || [], tableBlock(table)]);
  }
  return [...sections];
}

function drawReport() {
  /** @type {[string, Child[]][]} */
  const details = [
    ["Overview", overviewBlocks()],
    ...subjectSections(),
    ["Source", sourceBlocks()],
    ["Notes", [prose(data.notes.replace(/^\s*Notes\n/, ""))]],
  ];
  document.title = legible(`${data.job.command || "Report"} \u00b7 mpiprof`);
  byId("report").append(heading());
  addSection(["Findings", [...findingBlocks(), prose(data.remarks, "warning")]]);
  details.forEach(addSection);
  if (currentSelection().stretch) byId("timeline-section").scrollIntoView();
}

followTheme();
drawReport();
