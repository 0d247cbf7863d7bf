// The columns of each table.
import { list } from "./data.js";
import { bytes, count, functionName, percent, rankName, shortName, time } from "./figures.js";
import { figureColumn, nameColumn, placeColumn, shareColumn, symbolColumn, table } from "./table.js";

/** @typedef {import("./data.js").Row} Row */

/** @param {Row} row */
const isEstimated = (row) => row.estimated;
/** @type {(title: string, field: string) => import("./table.js").Column} */
const timeColumn = (title, field) => figureColumn(title, field, time, isEstimated);
/** @type {typeof timeColumn} */
const countColumn = (title, field) => figureColumn(title, field, count);
/** @type {typeof timeColumn} */
const bytesColumn = (title, field) => figureColumn(title, field, bytes);

const PLACE = [placeColumn(), symbolColumn()];
/** @type {import("./table.js").Column} */
const SAMPLED_FUNCTION = { ...PLACE[1], value: functionName, text: (row) => shortName(functionName(row)) };
const TRAFFIC = [bytesColumn("Sent", "bytes_sent"), bytesColumn("Received", "bytes_received")];
const SPREAD = [
  timeColumn("Rank mean", "over_ranks.mean_s"),
  timeColumn("Rank max", "over_ranks.max_s"),
  figureColumn("on", "over_ranks.max_rank", (rank) => (rank === null ? "-" : String(rank))),
];

export function selectionTables() {
  const sides = [timeColumn("Time", "time_s"), timeColumn("Job's mean", "job_mean_s")];
  return [
    table("Functions beside the mean", list("selection.functions"), [PLACE[1], ...sides]),
    table("MPI beside the mean", list("selection.mpi_sites"),
      [nameColumn("Call", "name"), ...PLACE, ...sides]),
    table("OpenMP waits beside the mean", list("selection.openmp_waits"),
      [nameColumn("Construct", "name"), ...PLACE, ...sides]),
  ];
}

export function codeTables() {
  const self = [shareColumn("self_s"), timeColumn("Self", "self_s")];
  const coverage = list("coverage.lines");
  coverage.rows.sort((a, b) => b.count - a.count);
  return [
    table("Hot functions", list("samples.functions"), [
      SAMPLED_FUNCTION, nameColumn("Module", "module"), ...self, timeColumn("With callees", "total_s"),
      countColumn("Samples", "samples"), ...SPREAD]),
    table("Hot lines", list("samples.lines"),
      [PLACE[0], SAMPLED_FUNCTION, ...self, countColumn("Samples", "samples"), ...SPREAD]),
    table("Exact calls", list("calls.functions"), [
      ...PLACE, countColumn("Calls", "calls"), timeColumn("Self", "self_s"),
      timeColumn("With callees", "total_s")]),
    table("Line counts", coverage, [placeColumn(), countColumn("Executions", "count")]),
  ];
}

export function mpiTables() {
  const call = nameColumn("Call", "name");
  const figures = [
    shareColumn("time_s"), timeColumn("Time", "time_s"),
    figureColumn("Waiting", "wait_s", time, () => true), countColumn("Calls", "calls"),
    ...TRAFFIC, ...SPREAD];
  const pairs = list("mpi.pairs");
  pairs.rows.sort((a, b) => b.bytes - a.bytes);
  return [
    table("MPI call sites", list("mpi.sites"), [call, ...PLACE, ...figures]),
    table("MPI functions", list("mpi.functions"), [call, ...figures]),
    table("Rank pairs", pairs, [
      { ...figureColumn("From", "from", rankName), ascends: true },
      { ...figureColumn("To", "to", rankName), ascends: true },
      countColumn("Messages", "messages"), bytesColumn("Bytes", "bytes")]),
    table("Communicators", list("mpi.communicators"), [
      nameColumn("Name", "name"), placeColumn("Created at"), countColumn("Ranks", "size"),
      countColumn("Calls", "calls"), timeColumn("Time", "time_s"), ...TRAFFIC]),
    table("MPI files", list("mpi.files"), [
      nameColumn("File", "path"),
      countColumn("Reads", "reads"), bytesColumn("Read", "bytes_read"), timeColumn("Reading", "read_s"),
      countColumn("Writes", "writes"), bytesColumn("Written", "bytes_written"),
      timeColumn("Writing", "write_s")]),
  ];
}

export function openmpTables() {
  const kind = nameColumn("Construct", "kind");
  const times = countColumn("Count", "count");
  return [
    table("OpenMP constructs", list("openmp.constructs"), [
      kind, ...PLACE, times, timeColumn("Time", "time_s"), timeColumn("Work", "work_s"),
      timeColumn("Wait", "wait_s"), ...SPREAD]),
    table("Overheads of parallel regions", list("openmp.regions"), [
      ...PLACE, times, countColumn("Threads", "max_threads"), timeColumn("Work", "work_s"),
      timeColumn("Synchronisation", "synchronisation_s"), timeColumn("Imbalance", "imbalance_s"),
      timeColumn("Limited", "limited_parallelism_s"), timeColumn("Management", "management_s"),
      timeColumn("MPI", "mpi_s")]),
    table("Contention", list("openmp.contention"),
      [kind, ...PLACE, timeColumn("Wait", "wait_s"), placeColumn("Held at", (row) => row.holder)]),
    table("Tasks", list("openmp.tasks"), [
      ...PLACE, times, timeColumn("Time", "run_s"), timeColumn("Mean", "mean_s"),
      timeColumn("Longest", "max_s"), countColumn("Threads", "threads")]),
  ];
}

export function regionTable() {
  return table("Named regions", list("regions"), [
    nameColumn("Region", "name"), countColumn("Calls", "calls"), timeColumn("Time", "time_s"),
    timeColumn("Self", "self_s"), ...SPREAD,
    figureColumn("Efficiency", "efficiency.parallel", percent, (row) => row.efficiency_estimated)]);
}

export function memoryTable() {
  /** @type {typeof timeColumn} */
  const heapColumn = (title, field) => figureColumn(title, field, bytes, isEstimated);
  const peak = heapColumn("Peak", "peak_bytes");
  return table("Allocation sites", list("memory.sites"), [
    ...PLACE,
    { ...peak, text: (row) => (row.peak_is_lower_bound ? "\u2265" : "") + peak.text(row) },
    heapColumn("At the heap's peak", "at_peak_bytes"), heapColumn("Live at the end", "live_bytes"),
    heapColumn("Allocated", "allocated_bytes"), figureColumn("Blocks", "blocks", count, isEstimated)]);
}
