// What the side panel says of the whole graph, a search, a table or a column.

import { element, linkTo } from "./canvas.js";

/** @import { Data, Edge, End, Item } from "./graph.js" */

const MAX_LISTED = 200;

/**
 * A heading and a list, or nothing if the list is empty.
 * @template T
 * @param {string} title
 * @param {T[]} items
 * @param {(item: T) => (Node | string)[]} describe
 * @param {number} limit
 */
function section(title, items, describe, limit = Infinity) {
  if (items.length === 0) return [];
  const list = element("ul", {});
  for (const item of items.slice(0, limit)) list.append(element("li", {}, ...describe(item)));
  if (items.length > limit) list.append(element("li", {}, `and ${items.length - limit} more`));
  return [element("h3", {}, `${title} (${items.length})`), list];
}

/** @param {(string | null)[]} facts */
function note(...facts) {
  return element("small", {}, facts.filter(Boolean).join(" · "));
}

/**
 * @param {string} title
 * @param {Record<End, Edge[]>} edges
 * @param {End} end
 */
function edgeSection(title, edges, end) {
  return section(title, edges[end], (edge) => [
    linkTo(edge[end]),
    element("code", {}, edge.expression ?? ""),
    note(edge.place, edge.traced ? null : "columns not traced"),
  ]);
}

/** @param {Data} data */
export function overviewPanel({ statements: [understood, total], problems }) {
  return [
    element("h2", {}, "Lineage"),
    element("p", {}, "Click a table for its columns and neighbours, then a column to follow its value."),
    element("p", {}, "A dashed box is a view. A dashed line joins tables whose columns are not traced."),
    element(
      "p",
      { className: understood < total ? "warning" : "" },
      `${understood} of ${total} statements understood.`,
    ),
    ...section("Problems", problems, ([place, message]) => [message, note(place)], MAX_LISTED),
  ];
}

/** @param {Item[]} found */
export function searchPanel(found) {
  /** @param {Item} item */
  const describe = (item) => [linkTo(item), note(item.type, item.comment)];
  const tables = found.filter((item) => item.isTable);
  const columns = found.filter((item) => !item.isTable);
  return [
    element("h2", {}, found.length > 0 ? "Found" : "Nothing found"),
    ...section("Tables", tables, describe, MAX_LISTED),
    ...section("Columns", columns, describe, MAX_LISTED),
  ];
}

/** @param {Item} table */
export function tablePanel(table) {
  const { view, layer, owner } = table.row;
  return [
    element("h2", {}, table.name),
    element("p", {}, table.comment ?? ""),
    note(view ? "view" : "table", layer && `layer ${layer}`, owner && `owned by ${owner}`),
    ...section("Columns", table.columns, (column) => [linkTo(column, column.label), note(column.type, column.comment)]),
    ...edgeSection("Built from", table.edges, "source"),
    ...edgeSection("Read by", table.edges, "target"),
    ...edgeSection("Rows decided by", table.influences, "source"),
  ];
}

/** @param {Item} column */
export function columnPanel(column) {
  const { source, target } = column.table.edges;
  const untraced = { source: source.filter((edge) => !edge.traced), target: target.filter((edge) => !edge.traced) };
  return [
    element("h2", {}, linkTo(column.table), `.${column.label}`),
    element("p", {}, note(column.type, column.comment)),
    ...edgeSection("Value from", column.edges, "source"),
    ...edgeSection("Influenced by", column.influences, "source"),
    ...edgeSection("Perhaps from", untraced, "source"),
    ...edgeSection("Value goes to", column.edges, "target"),
    ...edgeSection("Influences", column.influences, "target"),
    ...edgeSection("Perhaps goes to", untraced, "target"),
  ];
}
