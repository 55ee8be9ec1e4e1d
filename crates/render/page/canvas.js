// Lanes, tables and edges on the screen. Users' text only ever becomes text nodes.

import { rowHeight } from "./layout.js";

/** @import { Edge, Item } from "./graph.js" */
/** @import { Box, Layout } from "./layout.js" */

const SAG = 36;

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {(Node | string)[]} children
 */
export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/**
 * @param {Item} item
 * @param {string} text
 */
export function linkTo(item, text = item.name) {
  const title = [item.name, item.type, item.comment].filter(Boolean).join("\n");
  return element("a", { href: `#${encodeURIComponent(item.name)}`, title }, text);
}

/**
 * @param {HTMLElement} target
 * @param {Record<string, number>} pixels
 */
function sized(target, pixels) {
  for (const [name, value] of Object.entries(pixels)) target.style.setProperty(name, `${value}px`);
  return target;
}

/**
 * @param {HTMLElement} canvas
 * @param {Layout} layout
 * @param {Edge[]} edges
 * @param {Item} [chosen]
 */
export function draw(canvas, layout, edges, chosen) {
  const picture = document.createDocumentFragment();
  for (const { title, count, x, width } of layout.lanes) {
    const heading = element("b", {}, element("span", {}, `${title} `, element("small", {}, String(count))));
    picture.append(sized(element("div", { className: "lane" }, heading), { left: x, width, height: layout.height }));
  }
  const svg = document.createElementNS("http://www.w3.org/2000/svg", "svg");
  svg.setAttribute("width", String(layout.width));
  svg.setAttribute("height", String(layout.height));
  const curves = edges.map((edge) => ({ edge, path: svg.appendChild(curve(edge, layout)) }));
  /** @param {Item} [item] */
  const light = (item) => {
    for (const { edge, path } of curves) path.classList.toggle("lit", edge.source === item || edge.target === item);
  };
  for (const { table, rows, x, y } of layout.boxes.values()) {
    const box = element("div", { className: table.row.view ? "table view" : "table" });
    for (const item of rows) {
      const row = box.appendChild(sized(linkTo(item, item.label), { height: rowHeight(item, layout.boxWidth) }));
      row.classList.toggle("chosen", item === chosen);
      row.addEventListener("pointerenter", () => light(item));
      row.addEventListener("pointerleave", () => light(chosen));
    }
    picture.append(sized(box, { left: x, top: y, width: layout.boxWidth }));
  }
  // Above the boxes, so that a line which only passes one does not seem to end there.
  picture.append(svg);
  light(chosen);
  canvas.replaceChildren(picture);
  canvas.scrollTo(0, 0);
  canvas.querySelector(".chosen")?.scrollIntoView({ block: "center", inline: "center" });
}

/**
 * From the right of the source's row to an arrowhead at the left of the target's.
 * @param {Edge} edge
 * @param {Layout} layout
 */
function curve(edge, { boxes, boxWidth }) {
  const [from, to] = [edge.source, edge.target].map((item) => {
    const { x, y, rows } = /** @type {Box} */ (boxes.get(item.table));
    const top = rows.slice(0, rows.indexOf(item)).reduce((sum, above) => sum + rowHeight(above, boxWidth), y);
    return { x, y: top + rowHeight(item, boxWidth) / 2 };
  });
  const start = from.x + boxWidth;
  const bend = Math.min(80, Math.max(24, (to.x - start) / 2));
  // A long edge along one row would strike out the names on it.
  const sag = Math.abs(to.x - start) >= boxWidth && Math.abs(from.y - to.y) < SAG ? SAG : 0;
  const line = `M${start} ${from.y}C${start + bend} ${from.y + sag} ${to.x - bend} ${to.y + sag} ${to.x} ${to.y}`;
  const loop = `M${start} ${from.y - 5}c18 -8 18 18 0 10m5 -2l-5 2l4 4`;
  const path = document.createElementNS("http://www.w3.org/2000/svg", "path");
  path.setAttribute("d", edge.source === edge.target ? loop : `${line}m-5 -3l5 3l-5 3`);
  path.classList.toggle("dashed", !edge.traced);
  return path;
}
