// Where the time went, and the efficiency, of a run or of a stretch.
import { data } from "./data.js";
import { block, element, prose, remark } from "./dom.js";
import { percent, time } from "./figures.js";
import { gauge, stateClass } from "./states.js";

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

/**
 * @param {{number: number, label: string, time_s: number, waiting_s: number}[]} states
 * @param {number} whole The seconds of all states.
 */
export function timeGauges(states, whole) {
  const parts = states.flatMap((state) => {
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
  ];
}

/**
 * @param {string} blockTitle
 * @param {import("./data.js").Item} efficiency
 */
export function efficiencyBlock(blockTitle, efficiency) {
  const lines = FACTORS.map(([depth, field, title]) => {
    const factor = efficiency[field];
    const label = element("span", "", [title]);
    label.style.paddingLeft = `${1.2 * depth}em`;
    return factor !== null && gauge(label, "plain", factor, [percent(factor)]);
  });
  return lines.some(Boolean) && block(blockTitle, [],
    [element("div", "factors", lines), remark("Each factor is the product of those indented under it.")]);
}

export function overviewBlocks() {
  return [element("div", "halves", [
    block("Where the time went", [], [...timeGauges(data.states, data.measured_s), prose(data.no_core)]),
    efficiencyBlock("Efficiency", data.efficiency[0]),
  ])];
}
