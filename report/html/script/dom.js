// Makes elements. Text only ever becomes a text node, so users' names cannot become markup.

/** @typedef {Node | string | null | false} Child */

/**
 * Spells control characters, and those that reorder text, as the terminal's report does.
 * @param {string} text
 */
export function legible(text) {
  return text.replace(/[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu, (character) =>
    Array.from(new TextEncoder().encode(character),
      (byte) => `\\x${byte.toString(16).padStart(2, "0")}`).join(""));
}

/**
 * @param {Element} parent
 * @param {Child[]} children
 */
export function fill(parent, children) {
  parent.textContent = "";
  for (const child of children) {
    if (child) parent.append(typeof child === "string" ? legible(child) : child);
  }
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} className
 * @param {Child[]} children
 */
export function element(tag, className = "", children = []) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  fill(made, children);
  return made;
}

/**
 * The view is drawn anew after each change, and the focus goes back to the element with the same key.
 * @template {HTMLElement} Control
 * @param {string} key
 * @param {Control} control
 */
export function keyed(key, control) {
  control.dataset.key = key;
  return control;
}

/**
 * @param {string} label
 * @param {() => void} action
 */
export function button(label, action, className = "link") {
  const made = element("button", className, [label]);
  made.addEventListener("click", action);
  return keyed(label, made);
}

/**
 * @param {string} label
 * @param {string} words
 * @param {(words: string) => void} action
 */
export function searchBox(label, words, action) {
  const box = element("input");
  Object.assign(box, { type: "search", placeholder: "Search", value: words });
  box.setAttribute("aria-label", `Search ${label}`);
  box.addEventListener("input", () => action(box.value));
  return keyed(`Search ${label}`, box);
}

/**
 * @param {string} label
 * @param {string[]} choices
 * @param {number} chosen
 * @param {(index: number) => void} action
 */
export function chooser(label, choices, chosen, action) {
  const menu = element("select", "", choices.map((choice) => element("option", "", [choice])));
  menu.selectedIndex = chosen;
  menu.setAttribute("aria-label", label);
  menu.addEventListener("change", () => action(menu.selectedIndex));
  return keyed(label, menu);
}

/**
 * For an id, or for the address.
 * @param {string} title
 */
export function slug(title) {
  return title.toLowerCase().replace(/\W+/g, "-");
}

/**
 * @param {string} title
 * @param {Child[]} tools
 * @param {Child[]} children
 */
export function block(title, tools, children) {
  const made = element("div", "block",
    [element("div", "tools", [element("h3", "", [title]), ...tools]), ...children]);
  made.id = slug(title);
  return made;
}

/**
 * Null if it would be empty.
 * @param {string} title
 * @param {Child[]} blocks
 * @param {Child} badge
 */
export function section(title, blocks, badge = null) {
  if (!blocks.some(Boolean)) return null;
  const made = element("section", "", [element("h2", "", [title, badge]), ...blocks]);
  made.id = `${slug(title)}-section`;
  return made;
}

/**
 * Side by side, where there is room.
 * @param {Child[]} blocks
 */
export function halves(blocks) {
  return blocks.some(Boolean) && element("div", "block halves", blocks);
}

/** @param {string} text */
export function remark(text) {
  return element("p", "quiet", [text]);
}

/**
 * Lines of the text report.
 * @param {string} text
 * @param {(line: string) => Child[]} withLinks
 */
export function prose(text, className = "", withLinks = (line) => [line]) {
  const lines = text.trim().split("\n").map((line) => element("div", "", withLinks(line)));
  return text.trim() ? element("pre", className, lines) : null;
}

/**
 * The same where the lines are only wrapped sentences, which the page can wrap anew.
 * @param {string} text
 * @param {(line: string) => Child[]} withLinks
 */
export function paragraphs(text, className = "", withLinks = (line) => [line]) {
  const all = text.trim().split(/\n(?=\n|Note: |- )|(?<=[.:])\n(?=[A-Z]| *mpiprof )/)
    .map((lines) => lines.trim().replace(/^- /, "").replace(/\n */g, " ")).filter(Boolean);
  return all.length > 0 && element("div", className, all.map((words) => element("p", "", withLinks(words))));
}

/**
 * Also of an element that is no control.
 * @param {HTMLElement} target
 */
export function giveFocus(target) {
  if (target.tabIndex < 0) target.tabIndex = -1;
  target.focus({ preventScroll: true });
}

/** As in style.css. */
export const narrowScreen = matchMedia("(max-width: 40rem)");
