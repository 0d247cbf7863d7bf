// The findings, which are of the whole job.
import { link, remember, word } from "./address.js";
import { data } from "./data.js";
import { element, paragraphs } from "./dom.js";
import { countOf, shortName, time, where } from "./figures.js";
import { detailsLink, placeDetailsLink, placeKey, ranksLink, TO_SUMMARY, withLinks } from "./links.js";
import { stretchWords, threadsOf } from "./selection.js";
import { sourceWords } from "./source_files.js";
import { stretchName, stretchNear } from "./stretches.js";

/** @typedef {import("./data.js").Item} Item */

const FIRST_FINDINGS = 3;
const PART_LABELS = { where: "Where", cost: "Cost", advice: "Try", note: "Note" };

/**
 * @param {string} title
 * @param {Item} place
 */
function findingSource(title, place) {
  const words = place.line && sourceWords(place);
  return words && link(`${title} ${where(place)}`, words);
}

/** @param {Item} finding */
function linksOf(finding) {
  const { rank, thread, function: causeName } = finding.cause;
  const stretch = data.timeline && finding.from_s !== null && stretchNear(finding.from_s, finding.to_s);
  const ranks = rank === null ? data.choices.ranks.map((choice) => choice.rank) : [rank];
  return [
    rank !== null && ranksLink(`Rank ${rank}`, ranks),
    thread !== null && threadsOf(new Set(ranks)).length > 1 && ranksLink(`Thread ${thread}`, ranks, thread),
    stretch && link(`Stretch ${stretchName(stretch)}`, { ...TO_SUMMARY, ...stretchWords(stretch) }),
    causeName && detailsLink(`Function ${shortName(causeName)}`, { function: causeName }),
    placeKey(finding.cause) !== placeKey(finding) && findingSource("Cause", finding.cause),
    (finding.file || finding.module) && placeDetailsLink(`Site ${where(finding)}`, finding),
    findingSource("Source", finding),
  ].filter((made) => made instanceof Node);
}

/** @param {Item} finding */
function findingCard(finding) {
  const parts = Object.entries(PART_LABELS).filter(([name]) => finding.parts[name]);
  const places = [finding, finding.cause, finding.caller].filter(Boolean);
  return element("article", `finding ${finding.severity}`, [
    element("div", "tools", [
      element("h3", "", withLinks(finding.parts.lead, places)),
      element("span", "severity", [finding.severity]),
      finding.cost_s !== null && element("span", "quiet", [`costs ${time(finding.cost_s)} of thread time`]),
    ]),
    element("dl", "", parts.flatMap(([name, label]) =>
      [element("dt", "quiet", [label]), element("dd", "", withLinks(finding.parts[name], places))])),
    element("div", "tools leads", linksOf(finding)),
  ]);
}

export function findingBlocks() {
  const cards = data.findings.map(findingCard);
  const rest = cards.splice(FIRST_FINDINGS);
  const more = element("details", "", [element("summary", "", [countOf(rest.length, "more finding")]), ...rest]);
  more.open = word("findings") === "all";
  more.addEventListener("toggle", () => more.isConnected && remember({ findings: more.open ? "all" : null }));
  return [...cards, rest.length > 0 && more, paragraphs(data.verdict, "", withLinks)];
}
