// All that the reader has chosen is in the address, after the "#". So a reload, Back and a link keep it.
// The page is drawn from those words alone, and one that makes no sense is passed over.
import { byId } from "./data.js";
import { element, giveFocus, keyed } from "./dom.js";

/** @typedef {Record<string, string | number | null>} Words Null takes a word out. */
/** @typedef {{scroll: number, key: string | null}} Position Kept with each entry of the history. */

/** Browsers limit how often a page may change its history. */
const SCROLL_PAUSE_MS = 200;

let addressWords = new URLSearchParams(location.hash.slice(1));
let drawPage = () => {};
let scrollTimer = 0;

/** @param {string} name */
export function word(name) {
  return addressWords.get(name) || "";
}

/** @param {Words} changes */
function addressWith(changes) {
  const words = new URLSearchParams(addressWords);
  for (const [name, value] of Object.entries(changes)) {
    if (value === null || value === "") words.delete(name);
    else words.set(name, String(value));
  }
  return `#${words}`.replace(/%(2C|2F|3A)/g, decodeURIComponent);
}

/** @returns {Position} */
function currentPosition() {
  const focused = document.activeElement;
  return { scroll: scrollY, key: (focused instanceof HTMLElement && focused.dataset.key) || null };
}

/** @param {string | null} key */
function controlsWith(key) {
  return [.../** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll("[data-key]"))]
    .filter((control) => control.dataset.key === key);
}

/**
 * For a change that its control has drawn already, and that Back need not undo.
 * @param {Words} changes
 */
export function remember(changes) {
  const address = addressWith(changes);
  addressWords = new URLSearchParams(address.slice(1));
  history.replaceState(currentPosition(), "", address);
}

/** @param {Words} changes */
function pushAddress(changes) {
  const address = addressWith(changes);
  history.replaceState(currentPosition(), "");
  if (address !== addressWith({})) history.pushState(null, "", address);
  addressWords = new URLSearchParams(address.slice(1));
}

function showStart() {
  const marked = document.querySelector(".marked");
  scrollTo(0, 0);
  if (marked) marked.scrollIntoView({ block: "center" });
  return marked instanceof HTMLElement ? marked : byId("report");
}

/**
 * Leads somewhere else.
 * @param {Words} changes
 */
export function go(changes) {
  pushAddress(changes);
  drawPage();
  giveFocus(showStart());
}

/**
 * Changes what the view shows, and leaves the focused control where it is on the screen.
 * @param {Words} changes
 */
export function adjust(changes) {
  const { scroll, key } = currentPosition();
  const topOf = () => controlsWith(key).map((control) => control.getBoundingClientRect().top)[0];
  const before = topOf();
  pushAddress(changes);
  drawPage();
  showStart();
  scrollTo(0, scroll);
  scrollBy(0, topOf() - before || 0);
  giveFocus(controlsWith(key)[0] || byId("report"));
}

/**
 * @param {string} label
 * @param {Words} changes
 * @param {(changes: Words) => void} follow
 */
export function link(label, changes, follow = go) {
  const made = element("a", "", [label]);
  // A sort or a search changes the address and draws no links, so a copy must be brought up to date.
  const refresh = () => made.setAttribute("href", addressWith(changes));
  refresh();
  made.addEventListener("pointerdown", refresh);
  made.addEventListener("focus", refresh);
  made.addEventListener("click", (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    follow(changes);
  });
  return keyed(JSON.stringify([label, changes]), made);
}

function drawAndReturn() {
  /** @type {Position | null} */
  const position = history.state;
  addressWords = new URLSearchParams(location.hash.slice(1));
  drawPage();
  showStart();
  if (!position) return;
  scrollTo(0, position.scroll);
  const inView = controlsWith(position.key).find((control) => control.getBoundingClientRect().bottom > 0);
  if (inView) giveFocus(inView);
}

/** @param {() => void} draw Is called now, and after each change. */
export function followAddress(draw) {
  drawPage = draw;
  history.scrollRestoration = "manual";
  addEventListener("popstate", drawAndReturn);
  addEventListener("scroll", () => {
    clearTimeout(scrollTimer);
    scrollTimer = setTimeout(() => history.replaceState(currentPosition(), ""), SCROLL_PAUSE_MS);
  });
  drawAndReturn();
}
