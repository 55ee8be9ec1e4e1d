// Where tables go: a lane for each layer and, within a lane, a stack for each step that data takes there.

/** @import { Data, Item } from "./graph.js" */

/**
 * @typedef {{table: Item, rows: Item[], x: number, y: number}} Box `rows` are the table and the columns that are shown
 * @typedef {{title: string, count: number, x: number, width: number}} Lane
 * @typedef {{lanes: Lane[], boxes: Map<Item, Box>, boxWidth: number, width: number, height: number}} Layout
 */

/** In pixels. The first three follow `.table > a` in page.css. */
const LINE_HEIGHT = 16;
const LETTER_WIDTH = 7.3;
const PADDING = 8;
const BOX_GAP = 8;
const TOP = 44;

/**
 * @param {Set<Item>} items tables and columns
 * @param {Data["layers"]} layers
 * @param {number} room the width to fill
 * @param {boolean} linked whether edges will be drawn; if not, tables are packed in order of name
 * @returns {Layout}
 */
export function layOut(items, layers, room, linked) {
  /** @type {Map<Item, Box>} */
  const boxes = new Map();
  for (const item of items) {
    const box = boxes.get(item.table) ?? { table: item.table, rows: [item.table], x: 0, y: 0 };
    if (!item.isTable) box.rows.push(item);
    boxes.set(item.table, box);
  }
  const groups = byLane([...boxes.values()], layers);
  const spare = Math.max(0, Math.floor(room / 280) - groups.length);
  const stacked = groups.map(({ members }) =>
    linked ? byStep(members) : packed(members, 1 + Math.floor((spare * members.length) / boxes.size)),
  );
  const pitch = Math.min(380, Math.max(linked ? 220 : 180, Math.floor(room / stacked.flat().length)));
  const gap = linked ? 48 : 16;
  const stacks = stacked.flat();
  /** @type {Layout} */
  const layout = { lanes: [], boxes, boxWidth: pitch - gap, width: 0, height: 0 };
  groups.forEach(({ title, members }, at) => {
    layout.lanes.push({ title, count: members.length, x: layout.width, width: pitch * stacked[at].length });
    layout.width += pitch * stacked[at].length;
  });
  // Only on the second sweep can a stack follow those to its right.
  for (let sweeps = linked ? 2 : 1; sweeps > 0; sweeps--) {
    stacks.forEach((stack, at) => {
      const height = pile(linked ? byNeighbours(stack, boxes) : stack, at * pitch + gap / 2, layout.boxWidth);
      layout.height = Math.max(layout.height, height);
    });
  }
  return layout;
}

/**
 * Tables with no layer stand before the layers if nothing writes them, and after them otherwise.
 * @param {Box[]} boxes
 * @param {Data["layers"]} layers
 */
function byLane(boxes, layers) {
  const loose = boxes.filter((box) => box.table.row.layer === null);
  if (loose.length === boxes.length) return [{ title: "Tables", members: boxes }];
  const lanes = layers.map(([name, label]) => ({
    title: `${name.toUpperCase()} ${label}`,
    members: boxes.filter((box) => box.table.row.layer === name),
  }));
  return [
    { title: "Sources", members: loose.filter((box) => box.table.edges.source.length === 0) },
    ...lanes,
    { title: "No layer", members: loose.filter((box) => box.table.edges.source.length > 0) },
  ].filter((lane) => lane.members.length > 0);
}

/**
 * Each stack reads only those before it. A cycle is broken at its first table.
 * @param {Box[]} boxes
 */
function byStep(boxes) {
  const waiting = new Map(boxes.map((box) => [box.table, box]));
  const stacks = [];
  while (waiting.size > 0) {
    const left = [...waiting.values()];
    const ready = left.filter(({ table }) =>
      table.edges.source.every((it) => it.source === table || !waiting.has(it.source)),
    );
    const stack = ready.length > 0 ? ready : left.slice(0, 1);
    for (const box of stack) waiting.delete(box.table);
    stacks.push(stack);
  }
  return stacks;
}

/**
 * @param {Box[]} boxes
 * @param {number} count
 */
function packed(boxes, count) {
  const sorted = boxes.toSorted((a, b) => (a.table.name < b.table.name ? -1 : 1));
  const size = Math.ceil(boxes.length / count);
  return Array.from({ length: count }, (_, at) => sorted.slice(at * size, (at + 1) * size));
}

/**
 * In order of the mean height of their neighbours that are already placed, so that few edges cross.
 * @param {Box[]} stack
 * @param {Map<Item, Box>} boxes
 */
function byNeighbours(stack, boxes) {
  const keyed = stack.map((box) => {
    const { source, target } = box.table.edges;
    const neighbours = [...source.map((edge) => edge.source), ...target.map((edge) => edge.target)];
    const heights = neighbours.map((table) => boxes.get(table)?.y ?? 0).filter((y) => y > 0);
    return { box, mean: heights.reduce((sum, y) => sum + y, 0) / Math.max(1, heights.length) };
  });
  return keyed.sort((a, b) => a.mean - b.mean).map(({ box }) => box);
}

/**
 * Gives the height that the stack reaches.
 * @param {Box[]} stack
 * @param {number} x
 * @param {number} width
 */
function pile(stack, x, width) {
  let y = TOP;
  for (const box of stack) {
    Object.assign(box, { x, y });
    y += box.rows.reduce((sum, item) => sum + rowHeight(item, width), BOX_GAP);
  }
  return y;
}

/**
 * Names often differ only at their ends, so they wrap. Measuring thousands of them would be slow; their font is
 * monospaced, and a Chinese character takes two places.
 * @param {Item} item
 * @param {number} width of its box
 */
export function rowHeight({ label }, width) {
  const places = label.length + (label.match(/[^ -~]/g)?.length ?? 0);
  return Math.ceil(places / Math.floor((width - 2 * PADDING) / LETTER_WIDTH)) * LINE_HEIGHT + PADDING;
}
