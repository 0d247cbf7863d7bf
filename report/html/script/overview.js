// Where the time went, and the efficiency.
import { stateTimes } from "./breakdowns.js";
import { data, sum } from "./data.js";
import { block, element, paragraphs, remark } from "./dom.js";
import { countOf, percent, time } from "./figures.js";
import { currentSelection, hasSelection, meanFraction, meanName, scopeBadge, whyNotFollowed } from "./selection.js";
import { gauge, stateClass } from "./states.js";
import { efficiencyIn } from "./stretches.js";

/** A state with less of the time has no bar. */
const LEAST_STATE_SHARE = 0.001;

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

function samplingRemark() {
  if (!data.sampling || data.sampling.useful_samples === null) return null;
  const { useful_samples: samples, profiler_s: profiler } = data.sampling;
  const cost = profiler ? percent(profiler / data.measured_s) : null;
  return remark(`The figures of functions and lines rest on ${countOf(samples, "sample")} of useful work.${
    cost ? ` The profiler cost ${cost.startsWith("<") ? "" : "about "}${cost} of the time.` : ""}`);
}

function pageGauges() {
  const whole = data.measured_s;
  const parts = data.states.filter((state) => state.is_shown).flatMap((state) => {
    const part = { title: state.label, className: stateClass(state), seconds: state.time_s, sign: "" };
    return state.waiting_s > 0 ? [
      { title: `${state.label} waiting`, className: "waiting", seconds: state.waiting_s, sign: "~" },
      { ...part, title: `${state.label} transfer`, seconds: state.time_s - state.waiting_s, sign: "~" },
    ] : [part];
  });
  return [
    ...parts.map(({ title, className, seconds, sign }) =>
      gauge(title, className, seconds / whole, [percent(seconds / whole), sign + time(seconds)])),
    remark(`Of ${time(whole)}, summed over threads.${parts.some((part) => part.sign) ? " ~ marks an estimate." : ""}`),
    samplingRemark(),
    paragraphs(data.no_core + data.whole_command, "quiet"),
  ];
}

function selectionGauges() {
  const times = stateTimes();
  if (!times) return [element("p", "warning", [whyNotFollowed()])];
  const fraction = meanFraction();
  const mean = times.all.map((seconds) => seconds * (fraction || 0));
  const [whole, meanWhole] = [times.own, mean].map(sum);
  if (whole === 0) return [remark("Nothing was profiled in this selection.")];
  const scale = Math.max(whole, meanWhole);
  const bars = data.states.map((state) => {
    const [seconds, usual] = [times.own[state.number], mean[state.number]];
    const figures = [percent(seconds / whole), time(seconds), ...(fraction === null ? [] : [time(usual)])];
    return (state.number === 0 || Math.max(seconds / whole, usual / scale) > LEAST_STATE_SHARE) &&
      gauge(state.label, stateClass(state), seconds / scale, figures, fraction === null ? null : usual / scale);
  });
  if (fraction === null) return [...bars, remark(`Of ${time(whole)}, summed over threads.`)];
  const head = ["", "", "Share", "Time", "Job mean"].map((title) => element("span", "", [title]));
  return [
    element("div", "compared", [element("div", "gauge-head quiet", head), ...bars]),
    remark(`Of ${time(whole)}, summed over threads. Job mean, the line on each bar, is the time of ${meanName()}.`),
  ];
}

/** It is of the job, in any stretch or region, but not in both. */
export function efficiencyBlock() {
  const { stretch, region } = currentSelection();
  const inRegion = region === null || stretch ? null : data.choices.regions[region];
  const efficiency = stretch && data.timeline ? efficiencyIn(data.timeline, stretch)
    : inRegion ? inRegion.efficiency : data.efficiency[0];
  const mark = inRegion && inRegion.is_estimate ? "~" : "";
  const lines = FACTORS.map(([depth, field, title]) => {
    const factor = efficiency[field];
    const label = element("span", "", [title]);
    label.style.paddingLeft = `${1.2 * depth}em`;
    return factor !== null && gauge(label, "plain", factor, [mark + percent(factor)]);
  });
  return lines.some(Boolean) && block("Efficiency", [scopeBadge({ stretch: true, region: !stretch })],
    [element("div", "factors", lines), remark("Each factor is the product of those indented under it.")]);
}

export function timeBlock() {
  return block("Where the time went", [], hasSelection() ? selectionGauges() : pageGauges());
}
