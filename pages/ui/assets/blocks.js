// Readouts that change with the sliders: sentences, tables, coloured names and cards.
import { element } from "./dom.js";

const RENDERERS = {
  text(root, { text, tone }) {
    const line = element("p", `rl-text rl-${tone}`, root, text);
    if (tone === "warning" || tone === "error") line.setAttribute("role", "status");
  },

  table(root, { title, columns, rows, wordy }) {
    if (title) element("h4", "rl-title", root, title);
    const scroller = element("div", "rl-scroll", root);
    const table = element("table", wordy ? "rl-table rl-wordy" : "rl-table", scroller);
    if (!wordy) table.style.maxWidth = `${8 + 9 * columns.length}rem`;
    const head = table.createTHead().insertRow();
    for (const column of columns) heading(head, column, "col");
    const body = table.createTBody();
    for (const [first, ...cells] of rows) {
      const row = body.insertRow();
      heading(row, first, "row");
      for (const cell of cells) row.insertCell().textContent = cell;
    }
  },

  chips(root, { title, items }) {
    element("h4", "rl-title", root, title);
    const list = element("ul", "rl-chips", root);
    for (const [name, colour] of items) {
      element("li", "", list, name).style.setProperty("--chip", colour);
    }
  },

  cards(root, { items }) {
    const grid = element("div", "rl-cards", root);
    for (const { title, verdict, tone, figure, advice } of items) {
      const card = element("section", `rl-card rl-${tone}`, grid);
      element("span", "rl-verdict", element("h4", "rl-title", card, title), verdict);
      element("p", "rl-text", card, figure);
      element("p", "rl-text rl-quiet", card, advice);
    }
  },
};

// A heading is its text, or its text and a line of help.
function heading(row, content, scope) {
  const [text, help] = Array.isArray(content) ? content : [content];
  const cell = element("th", "", row);
  cell.scope = scope;
  const label = element(help ? "abbr" : "span", "", cell, text);
  if (help) label.title = help;
}

export function renderBlock(root, block) {
  root.replaceChildren();
  root.className = `rl-block rl-is-${block.kind}`;
  RENDERERS[block.kind](root, block);
}
