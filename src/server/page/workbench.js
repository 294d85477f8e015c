// The writers' workbench: a talk, why each reply came, and what the NPC remembers.

import { byId, element, events, fill, reporting, request } from "./api.js";

const SHOWN_MEMORIES = 200;
let npcs = [];
let memories = [];
let isTyping = false;

function post(method, values = {}) {
  const player = byId("player").value.trim() || "player";
  return request(`v1/npcs/${encodeURIComponent(byId("npc").value)}/${method}`, { player, ...values });
}

const call = async (method, values) => (await (await post(method, values)).json()).result;

/** A handler that changes something, and then shows the save as it is. */
const changing = (method, values) =>
  reporting((event) => call(method, values(event.target)).finally(refresh));

function addLine(className, text) {
  const line = element("li", { className }, text);
  byId("lines").append(line);
  line.scrollIntoView({ block: "nearest" });
  return line;
}

function tradeNote({ intent, item, quantity, total, basket, outcome, reason }) {
  const counted = (goods) => [goods.quantity > 1 && `${goods.quantity} ×`, goods.item].filter(Boolean).join(" ");
  const terms = [(basket.length ? basket : [{ item, quantity }]).map(counted).join(", "), total !== null && `for ${total}`];
  const why = reason ? ` (${reason.replaceAll("_", " ")})` : "";
  return `${[intent, ...terms].filter(Boolean).join(" ")}: ${outcome}${why}`;
}

function clauseNote({ text, act, sureness, mentions }) {
  const named = mentions.map((mention) => `, ${mention.role}: ${mention.text}`).join("");
  return `“${text}” was read as ${act} (${Math.round(100 * sureness)}% sure)${named}.`;
}

function explain(line, reply) {
  document.querySelector(".chosen")?.classList.remove("chosen");
  line.classList.add("chosen");
  const { answer, trade, action, blocked } = reply;
  const reasons = [
    ...(reply.reading?.clauses ?? []).map(clauseNote),
    blocked && `The blocklist stopped ${blocked.by_player ? "the line" : "the reply"}: ${blocked.rule}.`,
    trade && `The engine decided the trade. ${tradeNote(trade)}.`,
    action && `The line asked for the action ${action.name}: ${action.outcome}.`,
    answer === "known" && "Memory holds the answer.",
    answer === "unknown" && "Memory holds no answer.",
    reply.fell_back && "The model's words failed their check.",
    reply.scripted && "The words are a written line.",
    reply.recalled.length === 0 && "No memory was recalled for this line.",
    reply.interrupted ? "It was stopped." : `First word after ${reply.first_word_ms} ms.`,
  ];
  byId("reasons").replaceChildren(...reasons.filter(Boolean).map((reason) => element("li", {}, reason)));
  const row = (found) => [found.text, found.score.toFixed(2), found.similarity.toFixed(2), found.rating];
  fill("recalled", reply.recalled.map(row));
}

function showMemories() {
  const wanted = byId("filter").value.toLowerCase();
  const shown = memories.filter(({ text }) => text.toLowerCase().includes(wanted)).slice(-SHOWN_MEMORIES);
  const row = ({ number, text, rating, origin, speaker }) => {
    const edit = (field, read) => changing("edit", (input) => ({ number, [field]: read(input.value) }));
    const source = speaker ?? origin;
    const forget = element("button", { onclick: changing("forget", () => ({ number })) }, "Forget");
    // The persona's own memories are edited in its file.
    if (origin === "persona") return [text, rating, source, forget];
    return [
      element("textarea", { value: text, rows: 1, ariaLabel: "Text", onchange: edit("text", String) }),
      element("input", { type: "number", min: 1, max: 10, value: rating, ariaLabel: "Rating", onchange: edit("rating", Number) }),
      source,
      forget,
    ];
  };
  byId("count").textContent = `${shown.length} of ${memories.length}, newest first`;
  fill("memories", shown.reverse().map(row));
}

function stateField([key, value]) {
  const [type, property] = { boolean: ["checkbox", "checked"], number: ["number", "valueAsNumber"] }[typeof value] ?? ["text", "value"];
  const onchange =
    key === "purse"
      ? changing("set_purse", (input) => ({ amount: input[property] }))
      : changing("set_state", (input) => ({ key, value: input[property] }));
  return element("label", {}, `${key} `, element("input", { type, [property]: value, disabled: key === "talks", onchange }));
}

async function refresh() {
  const methods = ["memories", "counter", "ledger", "state", "relationship"];
  const [remembered, counter, ledger, state, relationship] = await Promise.all(methods.map((method) => call(method)));
  memories = remembered;
  showMemories();
  const goods = Object.entries(counter.goods).map(([item, count]) => `${count} × ${item}`);
  const holdings = [`${counter.purse} ${counter.currency}`, ...goods].join(", ");
  byId("standing").textContent = `The player has ${holdings}. Bond: ${relationship.bond}; feeling: ${relationship.feeling}.`;
  const row = (deal) => [
    `${deal.selling ? "Sold" : "Bought"} ${deal.quantity} × ${deal.item}`,
    `${deal.total} ${deal.currency}`,
    deal.purse,
    deal.time?.slice(0, 16).replace("T", " ") ?? "",
  ];
  fill("ledger", ledger.map(row));
  byId("state").replaceChildren(...Object.entries(state).map(stateField));
}

async function whileBusy(work) {
  const lock = (busy) => {
    for (const id of ["send", "end", "npc", "player"]) byId(id).disabled = busy;
    byId("stop").disabled = !busy;
  };
  lock(true);
  await work().finally(() => lock(false));
  await refresh();
}

/** One call at a time, so that they arrive in order. A failure shows when the line is said. */
async function sendTyping() {
  isTyping = true;
  for (let sent; sent !== byId("line").value; ) {
    sent = byId("line").value;
    await call("typing", { line: sent }).catch(() => {});
  }
  isTyping = false;
}

async function say() {
  const text = byId("line").value.trim();
  if (!text) return;
  byId("line").value = "";
  addLine("player", text);
  const line = addLine("npc", "");
  try {
    for await (const event of events(await post("say", { line: text, stream: true }))) {
      if (event.event === "failed") throw new Error(event.error.message);
      if (event.event === "text") line.append(event.text);
      if (event.event === "proposal") await call("decide", { allow: confirm(tradeNote(event.trade)) });
      if (event.event === "trade") addLine("note", tradeNote(event.trade));
      if (event.event === "action") addLine("note", `${event.action.name}: ${event.action.outcome}`);
      if (event.event === "cue") addLine("note", event.cue);
      if (event.event === "blocked") addLine("note", `blocked: ${event.blocked.rule}`);
      if (event.event === "done") {
        Object.assign(line, { tabIndex: 0, onfocus: () => explain(line, event.result) });
        explain(line, event.result);
      }
    }
  } finally {
    if (!line.textContent) line.remove();
  }
}

async function endTalk() {
  const note = addLine("note", "Thinking the talk over…");
  const { remembered } = await call("end_talk");
  note.textContent = `The talk has ended. New memories: ${remembered.join(" ") || "none."}`;
}

async function meet() {
  const npc = npcs.find(({ id }) => id === byId("npc").value);
  byId("about").textContent = npc.description;
  byId("lines").replaceChildren();
  if (npc.greeting) addLine("npc", npc.greeting);
  await refresh();
}

async function start() {
  ({ npcs } = await (await request("v1/npcs")).json());
  byId("npc").replaceChildren(...npcs.map(({ id, name }) => element("option", { value: id }, `${name} (${id})`)));
  await meet();
}

byId("say").onsubmit = reporting(() => whileBusy(say));
byId("line").oninput = () => isTyping || sendTyping();
byId("end").onclick = reporting(() => whileBusy(endTalk));
byId("stop").onclick = reporting(() => call("cancel"));
byId("npc").onchange = byId("player").onchange = reporting(meet);
byId("token").onchange = reporting(start);
byId("filter").oninput = showMemories;
byId("remember").onsubmit = reporting(async () => {
  await call("remember", { memories: [{ text: byId("new-memory").value }] });
  byId("new-memory").value = "";
  await refresh();
});
reporting(start)();
