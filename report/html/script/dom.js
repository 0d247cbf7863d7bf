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
 * @param {string} label
 * @param {() => void} action
 */
export function button(label, action, className = "link") {
  const made = element("button", className, [label]);
  made.addEventListener("click", action);
  return made;
}

/**
 * @param {string} label
 * @param {(words: string) => void} action Is given the words in lower case.
 */
export function searchBox(label, action) {
  const box = element("input");
  box.type = "search";
  box.placeholder = "Search";
  box.setAttribute("aria-label", `Search ${label}`);
  box.addEventListener("input", () => action(box.value.trim().toLowerCase()));
  return box;
}

/**
 * @param {string} label
 * @param {string[]} choices
 * @param {(index: number) => void} action
 */
export function chooser(label, choices, action) {
  const menu = element("select", "", choices.map((choice) => element("option", "", [choice])));
  menu.setAttribute("aria-label", label);
  menu.addEventListener("change", () => action(menu.selectedIndex));
  return menu;
}

/**
 * @param {string} title
 * @param {Child[]} tools
 * @param {Child[]} children
 */
export function block(title, tools, children) {
  const made = element("div", "block",
    [element("div", "tools", [element("h3", "", [title]), ...tools]), ...children]);
  made.id = title.toLowerCase().replace(/\W+/g, "-");
  return made;
}

/** @param {string} text */
export function remark(text) {
  return element("p", "quiet", [text]);
}

/**
 * Lines of the text report.
 * @param {string} text
 */
export function prose(text, className = "") {
  const lines = text.trim().split("\n").map((line) => element("div", "", [line]));
  return text.trim() ? element("pre", className, lines) : null;
}

/**
 * Shows the reader where a link led.
 * @param {HTMLElement} target
 */
export function mark(target) {
  document.querySelectorAll(".marked").forEach((old) => old.classList.remove("marked"));
  target.classList.add("marked");
  target.tabIndex = -1;
  target.focus({ preventScroll: true });
  target.scrollIntoView({ block: "center" });
}
