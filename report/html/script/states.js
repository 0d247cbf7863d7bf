// The states that a thread's time is divided into, and bars of them.
import { data } from "./data.js";
import { element } from "./dom.js";

/** A state with no time may be one that nothing could measure, so it is left out. */
export const states = [
  { title: "Useful work", field: "useful_s", className: "useful" },
  { title: "MPI", field: "mpi_s", className: "mpi" },
  { title: "OpenMP wait", field: "openmp_wait_s", className: "openmp-wait" },
  { title: "OpenMP overhead", field: "openmp_overhead_s", className: "openmp-overhead" },
  { title: "Idle", field: "idle_s", className: "idle" },
].filter((state, index) => index === 0 || data.time[state.field] > 0);

/** @param {{className: string, fraction: number}[]} parts */
export function stackedBar(parts) {
  return element("div", "stack", parts.map(({ className, fraction }) => {
    const part = element("span", className);
    part.style.flex = `0 0 ${100 * fraction || 0}%`;
    return part;
  }));
}

/**
 * A label, a bar and figures, on one line.
 * @param {import("./dom.js").Child} label
 * @param {string} className
 * @param {number} fraction
 * @param {string[]} figures
 */
export function gauge(label, className, fraction, figures) {
  return element("div", "gauge", [
    element("span", "", [label]),
    stackedBar([{ className, fraction }]),
    ...figures.map((figure) => element("span", "", [figure])),
  ]);
}

export function legend() {
  return element("div", "legend", states.map((state) =>
    element("span", "", [element("span", `swatch ${state.className}`), state.title])));
}
