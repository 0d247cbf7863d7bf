// The controls of the selection, and the line that says what is selected and leads back.
import { adjust, link } from "./address.js";
import { data } from "./data.js";
import { chooser, element, keyed } from "./dom.js";
import { currentSelection, NO_SELECTION, rankList, selectedParts, threadsOf } from "./selection.js";

/**
 * @param {string} title
 * @param {HTMLElement} control
 */
function labelled(title, control) {
  return element("label", "", [element("span", "quiet", [title]), control]);
}

function rankBox() {
  const { ranks } = currentSelection();
  const box = keyed("Ranks", element("input"));
  Object.assign(box, { placeholder: "all, or as 0-3,8", size: 13, value: ranks ? rankList([...ranks]) : "" });
  // By then the focus has moved on, if that is what ended the typing.
  box.addEventListener("change", () => setTimeout(() => adjust({ ranks: box.value.trim() })));
  return box;
}

export function selectionControls() {
  const { ranks, thread, region } = currentSelection();
  const threads = threadsOf(ranks);
  const regions = data.choices.regions.map(({ name }) => name);
  return element("div", "tools controls", [
    data.choices.ranks.length > 1 && labelled("Ranks", rankBox()),
    (threads.length > 1 || thread !== null) && labelled("Thread", chooser("Thread", ["all", ...threads.map(String)],
      1 + threads.indexOf(thread ?? -1), (index) => adjust({ thread: index ? threads[index - 1] : null }))),
    regions.length > 0 && labelled("Region", chooser("Region", ["all", ...regions],
      1 + (region ?? -1), (index) => adjust({ region: index ? regions[index - 1] : null }))),
  ]);
}

/** @returns {import("./dom.js").Child[]} */
export function selectionLine() {
  const { ignored } = currentSelection();
  const chips = selectedParts().map(({ name, clear }) => {
    const cross = link("\u00d7", clear, adjust);
    cross.setAttribute("aria-label", `Clear ${name}`);
    return element("span", "chip", [element("strong", "", [name]), cross]);
  });
  const back = link("Back to the whole job", NO_SELECTION, adjust);
  return [
    ...(chips.length > 0 ? [element("span", "", ["Showing"]), ...chips] : []),
    ...ignored.map((reason) => element("span", "ignored", [reason])),
    chips.length + ignored.length > 0 && back,
  ];
}
