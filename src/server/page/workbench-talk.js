// The talk, and why each reply came.

import { byId, element, events, fill, reporting } from "./api.js";
import { call, pair, post, refresh } from "./workbench-calls.js";

const NO_REASONS = byId("reasons").firstElementChild;
let isTyping = false;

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

function actionNote({ name, outcome, unmet }) {
  return `${name}: ${outcome}${unmet ? `, as it needs “${unmet.join(" and ")}”` : ""}`;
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
    action && `The line asked for the action ${actionNote(action)}.`,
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

async function follow(event, line) {
  if (event.event === "failed") throw new Error(event.error.message);
  if (event.event === "text") line.append(event.text);
  if (event.event === "proposal") await call("decide", { allow: confirm(tradeNote(event.trade)) });
  if (event.event === "trade") addLine("note", tradeNote(event.trade));
  if (event.event === "action") addLine("note", actionNote(event.action));
  if (event.event === "cue") addLine("note", event.cue);
  if (event.event === "blocked") addLine("note", `blocked: ${event.blocked.rule}`);
  if (event.event === "done") {
    Object.assign(line, { tabIndex: 0, onfocus: () => explain(line, event.result) });
    explain(line, event.result);
  }
}

async function say() {
  const text = byId("line").value.trim();
  if (!text) return;
  byId("line").value = "";
  const [said, line] = [addLine("player", text), addLine("npc", "")];
  let isHeard = false;
  try {
    for await (const event of events(await post("say", { line: text, stream: true }))) {
      await follow(event, line);
      isHeard = true;
    }
  } finally {
    if (!line.textContent) line.remove();
    if (!isHeard) {
      said.remove();
      byId("line").value = `${text} ${byId("line").value}`.trim();
    }
  }
}

async function endTalk() {
  const note = addLine("note", "Thinking the talk over…");
  const { remembered } = await call("end_talk");
  note.textContent = `The talk has ended. New memories: ${remembered.join(" ") || "none."}`;
}

/** Shows the talk that the server has open with `npc`, and nothing of any other. */
export async function showTalk(npc) {
  const own = pair;
  byId("about").textContent = npc.description;
  byId("reasons").replaceChildren(NO_REASONS);
  fill("recalled", []);
  byId("lines").replaceChildren();
  byId("send").disabled = true;
  const lines = await call("lines").finally(() => (byId("send").disabled &&= own !== pair));
  if (own !== pair) return;
  if (npc.greeting) addLine("npc", npc.greeting);
  for (const { speaker, by_player: byPlayer, text } of lines) {
    addLine(byPlayer ? "player" : "npc", byPlayer || speaker === npc.name ? text : `${speaker}: ${text}`);
  }
}

byId("say").onsubmit = reporting(() => whileBusy(say));
byId("line").oninput = () => isTyping || sendTyping();
byId("end").onclick = reporting(() => whileBusy(endTalk));
byId("stop").onclick = reporting(() => call("cancel"));
