// What the page opens with: the job, and the findings.
import { byId, data } from "./data.js";
import { button, element, prose, remark } from "./dom.js";
import { countOf, shortName, time, where } from "./figures.js";
import { jumpTo } from "./selection.js";
import { sourceLink } from "./source.js";
import { stretchName, stretchNear } from "./stretches.js";
import { wayToRow } from "./table.js";

/** @typedef {import("./data.js").Item} Item */

const FIRST_FINDINGS = 5;
const PART_LABELS = { where: "Where", cost: "Cost", advice: "Try", note: "Note" };

export function heading() {
  const job = data.job;
  const started = new Date(job.started_unix_s === null ? NaN : 1000 * job.started_unix_s);
  const facts = [
    countOf(job.ranks, "rank"),
    countOf(job.threads, "thread"),
    job.hosts !== null && countOf(job.hosts, "host"),
    time(job.wall_s),
    !Number.isNaN(started.getTime()) && `${started.toISOString().slice(0, 16).replace("T", " ")} UTC`,
  ];
  return element("header", "", [
    element("h1", "", [job.command || "(unknown command)"]),
    remark(facts.filter(Boolean).join(" \u00b7 ")),
    prose(data.whole_command),
    data.selected && element("p", "warning", [
      `Figures are of${data.selected} alone. Findings and the efficiency tree are the whole job's.`]),
    prose(data.warnings, "warning"),
    data.is_stretch && remark('What is not kept by time is left out of this page, or reads "-". See the notes.'),
  ]);
}

/**
 * @param {Item | null} a
 * @param {Item} b
 */
function isSamePlace(a, b) {
  return a !== null && (b.file ? ["file", "line"] : ["module", "offset"]).every((field) => a[field] === b[field]);
}

/** @param {Item} finding */
function stretchLink(finding) {
  const stretch = data.timeline && finding.from_s !== null && stretchNear(finding.from_s, finding.to_s);
  return stretch && button(`Stretch ${stretchName(stretch)}`, () => {
    jumpTo(byId("timeline-section"), { stretch });
  });
}

/** @param {Item} finding */
function linksOf(finding) {
  const cause = finding.cause;
  /**
   * @param {string} label
   * @param {(() => void) | null} way
   */
  const link = (label, way) => way && button(label, way);
  const sites = ["mpi.sites", "io.sites", "openmp.constructs", "samples.own_lines", "samples.lines"];
  return [
    stretchLink(finding),
    (finding.file || finding.module) &&
      link(`Site ${where(finding)}`, wayToRow(sites, (value) => isSamePlace(value("place"), finding))),
    sourceLink(finding, `Source ${where(finding)}`),
    cause.rank !== null &&
      link(`Rank ${cause.rank}`, wayToRow(["ranks"], (value) => value("rank") === cause.rank)),
    cause.thread !== null && link(`Thread ${cause.thread}`, wayToRow(["threads"], (value) =>
      value("thread") === cause.thread && (cause.rank === null || value("rank") === cause.rank))),
    sourceLink(cause, `Cause ${where(cause)}`) || (cause.function &&
      link(`Cause ${shortName(cause.function)}`,
        wayToRow(["samples.functions"], (value) => value("function") === cause.function))),
  ];
}

/** @param {Item} finding */
function findingCard(finding) {
  const parts = Object.entries(PART_LABELS).filter(([name]) => finding.parts[name]);
  return element("article", `finding ${finding.severity}`, [
    element("div", "tools", [
      element("h3", "", [finding.parts.lead]),
      element("span", "severity", [finding.severity]),
      finding.cost_s !== null && element("span", "quiet", [`costs ${time(finding.cost_s)} of thread time`]),
    ]),
    element("dl", "", parts.flatMap(([name, label]) =>
      [element("dt", "quiet", [label]), element("dd", "", [finding.parts[name]])])),
    element("div", "tools", linksOf(finding)),
  ]);
}

/** The tables must be made first, for the links to find their rows. */
export function findingBlocks() {
  const cards = data.findings.map(findingCard);
  const rest = cards.splice(FIRST_FINDINGS);
  const more = element("details", "", [element("summary", "", [countOf(rest.length, "more finding")]), ...rest]);
  return [...cards, rest.length > 0 && more, prose(data.verdict)];
}
