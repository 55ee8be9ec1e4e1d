// The page's state is the name in its address, the text being searched for, and the depth.

import { draw } from "./canvas.js";
import { Graph } from "./graph.js";
import { layOut } from "./layout.js";
import { columnPanel, overviewPanel, searchPanel, tablePanel } from "./panel.js";

/** @import { Item } from "./graph.js" */

/** Past these numbers lines hide more than they show: in the whole graph, and around one table or column. */
const MAX_OVERVIEW_EDGES = 400;
const MAX_FOCUS_EDGES = 1000;
/** A table or column opens at the greatest depth that shows no more items than this. */
const COMFORTABLE_ITEMS = 60;

/** @param {string} id */
function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

const graph = new Graph(JSON.parse(byId("data").textContent ?? ""));
const searchField = /** @type {HTMLInputElement} */ (byId("search"));
const depthField = /** @type {HTMLSelectElement} */ (byId("depth"));

function chosenItem() {
  return graph.byName.get(new URLSearchParams(`name=${location.hash.slice(1)}`).get("name") ?? "");
}

/**
 * @param {Set<Item>} items
 * @param {number} maxEdges
 * @param {HTMLElement[]} panel
 * @param {Item} [chosen]
 */
function present(items, maxEdges, panel, chosen) {
  const edges = [...items].flatMap((item) => item.edges.target).filter((edge) => items.has(edge.target));
  const linked = edges.length <= maxEdges;
  const canvas = byId("canvas");
  const layout = layOut(items, graph.data.layers, canvas.clientWidth - 16, linked);
  draw(canvas, layout, linked ? edges : [], chosen);
  byId("panel").replaceChildren(...panel);
  byId("panel").scrollTo(0, 0);
  const advice = chosen ? "choose a smaller depth" : "click a table";
  const lines = linked ? "" : `; ${edges.length} edges are too many to draw, so ${advice}`;
  byId("status").textContent = `${layout.boxes.size} of ${graph.tables.length} tables${lines}`;
  depthField.disabled = !chosen;
}

function show() {
  const text = searchField.value.trim();
  const chosen = chosenItem();
  if (text) {
    const found = graph.search(text);
    present(new Set(found.map((item) => item.table)), MAX_OVERVIEW_EDGES, searchPanel(found));
  } else if (chosen) {
    const panel = chosen.isTable ? tablePanel(chosen) : columnPanel(chosen);
    present(chosen.around(Number(depthField.value)), MAX_FOCUS_EDGES, panel, chosen);
  } else {
    present(new Set(graph.tables), MAX_OVERVIEW_EDGES, overviewPanel(graph.data));
  }
}

function arrive() {
  const chosen = chosenItem();
  const depths = [...depthField.options].map((option) => option.value);
  depthField.value = depths.findLast((it) => (chosen?.around(Number(it)).size ?? 0) <= COMFORTABLE_ITEMS) ?? depths[0];
  searchField.value = "";
  show();
}

document.title = `${graph.data.title}: lineage`;
byId("title").textContent = graph.data.title || "Lineage";
if (graph.data.focus && !location.hash) history.replaceState(null, "", `#${encodeURIComponent(graph.data.focus)}`);
addEventListener("hashchange", arrive);
addEventListener("resize", show);
// A link to where the page already is changes no hash, but must still end a search.
addEventListener("click", ({ target }) => {
  if (target instanceof HTMLAnchorElement && target.hash === location.hash) arrive();
});
searchField.addEventListener("input", show);
searchField.addEventListener("keydown", ({ key, isComposing }) => {
  if (key === "Enter" && !isComposing) byId("panel").querySelector("a")?.click();
});
depthField.addEventListener("change", show);
arrive();
