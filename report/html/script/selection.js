// The ranks, thread, named region and stretch of time that every view follows.
import { adjust, word } from "./address.js";
import { data, OTHERS, sum } from "./data.js";
import { element } from "./dom.js";
import { countOf, listed, rankName } from "./figures.js";
import { edges, stretchName, stretchNear } from "./stretches.js";

/** @typedef {import("./stretches.js").Stretch} Stretch */
/**
 * A part that is null selects all.
 * @typedef {object} Selection
 * @property {Set<number> | null} ranks
 * @property {number | null} thread
 * @property {number | null} region Its position among the choices.
 * @property {Stretch | null} stretch
 * @property {string[]} ignored Why some words of the address select nothing.
 */
/** @typedef {{ranks?: boolean, thread?: boolean, region?: boolean, stretch?: boolean}} Parts Of a selection. */

export const NO_SELECTION = { ranks: null, thread: null, region: null, from: null, to: null };

/** @type {{words: string, selection: Selection} | null} */
let lastRead = null;

/**
 * "0-3,8,other".
 * @param {number[]} ranks
 */
export function rankList(ranks) {
  const all = new Set(ranks);
  return [...all].sort((a, b) => a - b).filter((rank) => !all.has(rank - 1)).map((first) => {
    let last = first;
    while (all.has(last + 1)) last++;
    return first === last ? rankName(first) : `${first}-${last}`;
  }).join(",");
}

/**
 * @param {string} text
 * @param {string[]} ignored
 */
function readRanks(text, ignored) {
  const known = data.choices.ranks.map((choice) => choice.rank);
  const pieces = text.toLowerCase().replace(/\s*-\s*/g, "-").split(/[\s,]+/)
    .filter((piece) => piece && piece !== "all");
  const ranks = pieces.flatMap((piece) => {
    const ends = /^(\d+)(?:-(\d+))?$/.exec(piece === "other" ? String(OTHERS) : piece);
    const [first, last] = ends ? [Number(ends[1]), Number(ends[2] || ends[1])] : [NaN, NaN];
    const found = known.filter((rank) => first <= rank && rank <= last);
    if (!(first <= last)) ignored.push(`"${piece}" is no rank. Write ranks as in 0-3,8.`);
    else if (first >= data.job.ranks && found.length === 0) ignored.push(`The job has no rank ${piece}.`);
    else if (found.length <= Math.min(last, data.job.ranks - 1) - first) {
      ignored.push(`This page has no figures of their own for ${found.length ? "some of " : ""}rank${
        first < last ? "s" : ""} ${piece}${known.includes(OTHERS) ? ': folded ranks are summed as "other"' : ""}.`);
    }
    return found;
  });
  return ranks.length > 0 ? new Set(ranks) : null;
}

/**
 * The numbers of the threads that those ranks have.
 * @param {Set<number> | null} ranks
 */
export function threadsOf(ranks) {
  const numbers = data.choices.ranks.filter((choice) => !ranks || ranks.has(choice.rank))
    .flatMap((choice) => choice.threads.map(([number]) => number));
  return [...new Set(numbers)].sort((a, b) => a - b);
}

/** @param {string[]} ignored */
function readStretch(ignored) {
  if (!word("from") && !word("to")) return null;
  const [from, to] = [Number(word("from")), Number(word("to") || Infinity)];
  const end = edges.length > 0 ? edges[edges.length - 1].at_s : NaN;
  if (from < to && from < end && to > edges[0].at_s) return stretchNear(Math.max(from, 0), Math.min(to, end));
  ignored.push(`This page has no stretch from ${word("from") || "the start"} to ${word("to") || "the end"}.`);
  return null;
}

/** @returns {Selection} */
function readSelection() {
  /** @type {string[]} */
  const ignored = [];
  const ranks = readRanks(word("ranks"), ignored);
  const thread = threadsOf(ranks).find((number) => String(number) === word("thread"));
  const region = data.choices.regions.findIndex(({ name }) => name !== "" && name === word("region"));
  if (word("thread") && thread === undefined) ignored.push(`There is no thread ${word("thread")} to select.`);
  if (word("region") && region < 0) ignored.push(`This page has no region "${word("region")}".`);
  const stretch = readStretch(ignored);
  return { ranks, thread: thread === undefined ? null : thread, region: region < 0 ? null : region, stretch, ignored };
}

export function currentSelection() {
  const words = JSON.stringify(Object.keys(NO_SELECTION).map(word));
  if (!lastRead || lastRead.words !== words) lastRead = { words, selection: readSelection() };
  return lastRead.selection;
}

/** @param {Stretch | null} stretch */
export function stretchWords(stretch) {
  return { from: stretch && edges[stretch.first].text, to: stretch && edges[stretch.end].text };
}

/** @param {Stretch | null} stretch */
export function selectStretch(stretch) {
  adjust(stretchWords(stretch));
}

/** The parts that are selected, each with its name and the words that clear it. */
export function selectedParts() {
  const { ranks, thread, region, stretch } = currentSelection();
  /** @type {{part: keyof Parts, name: string, clear: import("./address.js").Words}[]} */
  const parts = [];
  if (ranks) {
    const list = rankList([...ranks]);
    const name = list === "other" ? `the ${countOf(data.job.folded_ranks, "folded rank")}`
      : `rank${ranks.size > 1 ? "s" : ""} ${list.replace(/,/g, ", ")}`;
    parts.push({ part: "ranks", name, clear: { ranks: null } });
  }
  if (thread !== null) parts.push({ part: "thread", name: `thread ${thread}`, clear: { thread: null } });
  if (region !== null) {
    parts.push({ part: "region", name: `region ${data.choices.regions[region].name}`, clear: { region: null } });
  }
  if (stretch) parts.push({ part: "stretch", name: stretchName(stretch), clear: stretchWords(null) });
  return parts;
}

export function hasSelection() {
  return selectedParts().length > 0;
}

/**
 * Whether a view that follows those parts follows all that is selected.
 * @param {Parts} followed
 */
export function follows(followed) {
  return selectedParts().every(({ part }) => followed[part]);
}

/**
 * What a view that follows only some parts is of. Null if it follows all that is selected.
 * @param {Parts} followed
 */
export function scopeBadge(followed) {
  const wholes = { ranks: "all ranks", thread: "all threads", region: "all code", stretch: "all of the time" };
  const others = selectedParts().filter(({ part }) => !followed[part]);
  return others.length === 0 ? null : element("span", "scope",
    [`Of ${listed(others.map(({ part }) => wholes[part]))}, not of ${listed(others.map(({ name }) => name))}`]);
}

/** The ranks that are selected and have the selected thread. */
export function selectedRanks() {
  const { ranks, thread } = currentSelection();
  return data.choices.ranks.filter((choice) => (!ranks || ranks.has(choice.rank)) &&
    (thread === null || choice.threads.some(([number]) => number === thread)));
}

function selectedThreads() {
  const { thread } = currentSelection();
  return selectedRanks().flatMap((choice) => choice.threads.filter(([number]) => number === thread));
}

/** Bins tell thread 0 from a rank's other threads, and those from each other only if there is one. */
export function threadHasBins() {
  return selectedThreads().every(([, , hasBins]) => hasBins);
}

/** Why even the states cannot follow the selection. */
export function whyNotFollowed() {
  return threadHasBins()
    ? "The profile keeps most figures by region or by time, but not by both. Clear one of the two."
    : "A rank's threads other than 0 are kept by time only as a sum. Clear the thread or the stretch.";
}

/** How many ranks are selected or, with a thread, how many threads. */
function selectedCount() {
  return sum(currentSelection().thread === null ? selectedRanks().map((choice) => choice.weight)
    : selectedThreads().map(([, weight]) => weight));
}

/** The part of the job's figures that as many average ranks or threads have. Null if all are selected. */
export function meanFraction() {
  const { ranks, thread } = currentSelection();
  if (thread !== null) return selectedCount() / data.choices.working_threads;
  return ranks && selectedCount() / sum(data.choices.ranks.map((choice) => choice.weight));
}

export function meanName() {
  const noun = currentSelection().thread === null ? "average rank" : "average thread";
  return selectedCount() === 1 ? `an ${noun}` : countOf(selectedCount(), noun);
}

/** A page of a stretch has only figures by time, so there it is never null. */
export function stretchToSum() {
  const ofPage = data.is_stretch && edges.length > 0 ? { first: 0, end: edges.length - 1 } : null;
  return currentSelection().stretch || ofPage;
}

/** The command that reports on the selection. Null if none can. */
export function selectionCommand() {
  const { ranks, thread, region } = currentSelection();
  const span = stretchToSum();
  if (region !== null || (ranks && (ranks.size > 1 || ranks.has(OTHERS))) || (span && !threadHasBins())) return null;
  return [
    data.command.trim(),
    ranks && `--rank ${[...ranks]}`,
    thread !== null && `--thread ${thread}`,
    span && `--from ${edges[span.first].text} --to ${edges[span.end].text}`,
  ].filter(Boolean).join(" ");
}
