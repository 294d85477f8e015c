// The panel of what the NPC remembers.

import { byId, element, reporting, tableRow } from "./api.js";
import { addPanel, call, changing, refresh } from "./workbench-calls.js";
import { setField, sync } from "./workbench-fields.js";

const SHOWN = 200;
let memories = [];

/** What the writer should know before a memory goes, if it is not this player's alone. */
function warning({ text, origin, shared }) {
  if (origin === "persona")
    return `“${text}” is from the persona's file. The NPC will forget it with every player of this save, and that cannot be undone here. Forget it?`;
  return shared === "private" ? null : `“${text}” is shared, and will be forgotten by all who share it. Forget it?`;
}

function makeRow(memory) {
  const { number, origin, speaker } = memory;
  const edit = (field, read) => changing("edit", (input) => ({ number, [field]: read(input.value) }));
  const forget = changing("forget", () => ({ number }));
  const onclick = (event) => (!warning(memory) || confirm(warning(memory))) && forget(event);
  // The persona's own memories are edited in its file.
  const fields =
    origin === "persona"
      ? [memory.text, memory.rating]
      : [
          element("textarea", { rows: 1, ariaLabel: "Text", onchange: edit("text", String) }),
          element("input", { type: "number", min: 1, max: 10, ariaLabel: "Rating", onchange: edit("rating", Number) }),
        ];
  return tableRow([...fields, speaker ?? origin, element("button", { onclick }, "Forget")]);
}

function updateRow(row, { text, rating }) {
  row.querySelectorAll("textarea, input").forEach((field, at) => setField(field, [text, rating][at]));
}

function show() {
  const wanted = byId("filter").value.toLowerCase();
  const shown = memories.filter(({ text }) => text.toLowerCase().includes(wanted)).slice(-SHOWN).reverse();
  const list = byId("memories");
  byId("count").textContent = `${shown.length} of ${memories.length}, newest first`;
  sync(list, shown, { keyOf: ({ number, origin }) => `${number} ${origin}`, make: makeRow, update: updateRow });
  list.parentElement.hidden = list.childElementCount === 0;
}

function setMemories(all) {
  memories = all;
  show();
}

export const clearMemories = () => setMemories([]);

addPanel(["memories"], setMemories);
byId("filter").oninput = show;
byId("remember").onsubmit = reporting(async () => {
  await call("remember", { memories: [{ text: byId("new-memory").value }] });
  byId("new-memory").value = "";
  await refresh();
});
