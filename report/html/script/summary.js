// What the page opens with: the job, the findings, where the time went, and the efficiency.
import { data } from "./data.js";
import { block, button, element, prose, remark } from "./dom.js";
import { countOf, percent, shortName, time, where } from "./figures.js";
import { sourceLink } from "./source.js";
import { gauge, stateClass } from "./states.js";
import { wayToRow } from "./table.js";

/** @typedef {import("./data.js").Item} Item */

const FIRST_FINDINGS = 5;

/** @type {[number, string, string][]} Depth, field and title. */
const FACTORS = [
  [0, "parallel", "Parallel efficiency"],
  [1, "mpi", "MPI"],
  [2, "mpi_load_balance", "Load balance"],
  [3, "mpi_load_balance_between_hosts", "Between hosts"],
  [3, "mpi_load_balance_within_hosts", "Within hosts"],
  [2, "mpi_communication", "Communication"],
  [1, "openmp", "OpenMP"],
  [2, "openmp_serial", "Serial code"],
  [2, "openmp_load_balance", "Load balance"],
  [2, "openmp_scheduling", "Scheduling"],
  [1, "activity", "Activity"],
  [2, "activity_io", "File I/O"],
  [2, "activity_offload", "Offload"],
  [2, "activity_blocked", "Blocked"],
  [2, "activity_cpu_wait", "Waiting for core"],
  [2, "activity_unknown", "Unknown"],
];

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
function linksOf(finding) {
  const cause = finding.cause;
  /**
   * @param {string} label
   * @param {(() => void) | null} way
   */
  const link = (label, way) => way && button(label, way);
  const sites = ["mpi.sites", "io.sites", "openmp.constructs", "samples.own_lines", "samples.lines"];
  return [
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
  const [headline, ...sentences] = finding.text.split(". ");
  return element("article", `finding ${finding.severity}`, [
    element("div", "tools", [
      element("h3", "", [headline]),
      element("span", "severity", [finding.severity]),
      finding.cost_s !== null && element("span", "quiet", [`costs ${time(finding.cost_s)} of thread time`]),
    ]),
    element("p", "", [sentences.join(". ")]),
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

function timeBlock() {
  const parts = data.states.flatMap((state) => {
    const part = { title: state.label, className: stateClass(state), seconds: state.time_s, sign: "" };
    return state.waiting_s > 0 ? [
      { title: `${state.label} waiting`, className: "waiting", seconds: state.waiting_s, sign: "~" },
      { ...part, title: `${state.label} transfer`, seconds: state.time_s - state.waiting_s, sign: "~" },
    ] : [part];
  });
  const whole = data.measured_s;
  return block("Where the time went", [], [
    ...parts.map(({ title, className, seconds, sign }) =>
      gauge(title, className, seconds / whole, [percent(seconds / whole), sign + time(seconds)])),
    remark(`Of ${time(whole)}, summed over threads. ~ marks an estimate.`),
    prose(data.no_core),
  ]);
}

function efficiencyBlock() {
  const lines = FACTORS.map(([depth, field, title]) => {
    const factor = data.efficiency[0][field];
    const label = element("span", "", [title]);
    label.style.paddingLeft = `${1.2 * depth}em`;
    return factor !== null && gauge(label, "plain", factor, [percent(factor)]);
  });
  return lines.some(Boolean) && block("Efficiency", [],
    [...lines, remark("Each factor is the product of those indented under it.")]);
}

export function overviewBlocks() {
  return [element("div", "halves", [timeBlock(), efficiencyBlock()])];
}
