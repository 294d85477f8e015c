// The writers' workbench: which NPC talks with which player. The page's address keeps both.

import { byId, element, reporting, request } from "./api.js";
import { choose, pair, refresh } from "./workbench-calls.js";
import { clearMemories } from "./workbench-memories.js";
import { clearStanding } from "./workbench-standing.js";
import { showTalk } from "./workbench-talk.js";

let npcs = [];

async function meet() {
  choose(byId("npc").value, byId("player").value.trim() || "player");
  history.replaceState(null, "", `#${new URLSearchParams(pair)}`);
  clearMemories();
  clearStanding();
  await Promise.all([showTalk(npcs.find(({ id }) => id === pair.npc)), refresh()]);
}

async function start() {
  const kept = new URLSearchParams(location.hash.slice(1));
  ({ npcs } = await (await request("v1/npcs")).json());
  const option = ({ id, name }) => element("option", { value: id, selected: id === kept.get("npc") }, `${name} (${id})`);
  byId("npc").replaceChildren(...npcs.map(option));
  byId("player").value = kept.get("player") ?? byId("player").value;
  await meet();
}

byId("npc").onchange = byId("player").onchange = reporting(meet);
byId("token").onchange = window.onhashchange = reporting(start);
reporting(start)();
