// The figures of the selected stretch.
import { data, sum } from "./data.js";
import { block, button, element, fill, prose, remark } from "./dom.js";
import { efficiencyBlock, timeGauges } from "./overview.js";
import { changeSelection, followSelection } from "./selection.js";
import { edges, figuresIn, stretchName } from "./stretches.js";
import { tableBlock } from "./table.js";

/**
 * @param {import("./data.js").Timeline} timeline
 * @param {import("./stretches.js").Stretch} stretch
 */
function stretchParts(timeline, stretch) {
  const figures = figuresIn(timeline, stretch);
  if (!figures) return [remark("Nothing was profiled in this stretch.")];
  const whole = sum(figures.states.map((state) => state.time_s));
  const states = figures.states.filter((state) => state.number === 0 || state.time_s > whole / 1000);
  const efficiencyTitle = `${data.selected ? "The job's efficiency" : "Efficiency"} in the stretch`;
  return [
    remark("For its findings and its other tables:"),
    prose(`${data.command.trim()} --from ${edges[stretch.first].text} --to ${edges[stretch.end].text}`, "command"),
    element("div", "block halves", [
      block("Time in the stretch", [], timeGauges(states, whole)),
      efficiencyBlock(efficiencyTitle, figures.efficiency),
    ]),
    element("p", "bins", [figures.tables.length > 0
      ? `Sites and code are kept in coarser bins. These are the costliest from ${figures.placesName}.`
      : `No site or code took 0.1% of the time from ${figures.placesName}.`]),
    ...figures.tables.map(tableBlock),
  ];
}

/** @param {import("./data.js").Timeline} timeline */
export function stretchBlock(timeline) {
  const title = element("h3");
  const clear = button("Clear", () => {
    changeSelection({ stretch: null });
    /** @type {HTMLElement} */ (document.querySelector(".plot")).focus({ preventScroll: true });
  }, "");
  const body = element("div");
  const pane = element("div", "block", [element("div", "tools", [title, clear]), body]);
  title.setAttribute("aria-live", "polite");
  pane.id = "stretch";
  followSelection(({ stretch }) => {
    pane.hidden = !stretch;
    fill(title, [stretch && `Selected: ${stretchName(stretch)}`]);
    fill(body, stretch ? stretchParts(timeline, stretch) : []);
  });
  return pane;
}
