// Puts the page together, anew after each change of the address.
import { adjust, followAddress, link, remember, word } from "./address.js";
import { inflateBreakdowns } from "./breakdowns.js";
import { byId, data } from "./data.js";
import { detailsSection } from "./details.js";
import { element, fill, legible, narrowScreen, paragraphs, remark } from "./dom.js";
import { countOf, time } from "./figures.js";
import { NO_DETAILS, withLinks } from "./links.js";
import { selectionControls, selectionLine } from "./selection_bar.js";
import { keepHeadingsInView } from "./table.js";
import { allViews, firstWarning } from "./views.js";

const systemIsDark = matchMedia("(prefers-color-scheme: dark)");

/** @type {string | null} Back does not undo it. */
let switchedTheme = null;

function heading() {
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
    element("div", "tools facts", [remark(facts.filter(Boolean).join(" \u00b7 ")), selectionControls()]),
    data.selected && element("p", "warning", [
      `Figures are of${data.selected} alone. Findings and the efficiency tree are the whole job's.`]),
    paragraphs(firstWarning, "warning", withLinks),
    data.is_stretch && remark('What is not kept by time is left out of this page, or reads "-". See the notes.'),
  ]);
}

function showTheme() {
  if (switchedTheme && switchedTheme !== word("theme")) remember({ theme: switchedTheme });
  document.documentElement.classList.toggle("dark",
    word("theme") === "dark" || (word("theme") !== "light" && systemIsDark.matches));
}

function drawReport() {
  showTheme();
  const views = allViews();
  const details = word("view") === "details" && detailsSection();
  const current = details ? null : views.find((view) => view.name === word("view")) || views[0];
  fill(byId("links"), views.map((view) => {
    const tab = link(view.title, { view: view.name, ...NO_DETAILS });
    if (view === current) tab.setAttribute("aria-current", "page");
    return tab;
  }));
  fill(byId("selection"), selectionLine());
  fill(byId("report"), [heading(), ...(current ? current.draw() : [details])]);
}

async function start() {
  document.title = legible(`${data.job.command || "Report"} \u00b7 mpiprof`);
  try {
    await inflateBreakdowns();
    followAddress(drawReport);
  } catch (error) {
    fill(byId("report"), [element("p", "warning", [`This browser cannot show the report: ${error}`])]);
    throw error;
  }
  addEventListener("scroll", keepHeadingsInView);
  systemIsDark.addEventListener("change", showTheme);
  narrowScreen.addEventListener("change", () => adjust({}));
  byId("theme").addEventListener("click", () => {
    switchedTheme = document.documentElement.classList.contains("dark") ? "light" : "dark";
    showTheme();
  });
}

start();
