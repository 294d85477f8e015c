// The town's page: plays the record, and has the server run on when the record ends.

import { byId as $, element, request } from "./api.js";
import { MapView } from "./town-map.js";
import { Record } from "./town-record.js";

/** Seconds of play that are computed at a time. */
const LOOK_AHEAD = 2;
const SHOWN = 40;


let [record, view, chosen, memories] = [null, null, null, []];
let [step, playing, isAdvancing, shown] = [0, false, false, ""];

const call = async (path, body) => (await request(`v1/${path}`, body)).json();

/** Runs `work`, and stops with its message if it fails. */
async function attempt(work) {
  try {
    await work();
    $("fault").textContent = "";
  } catch (error) {
    $("fault").textContent = error.message;
    play(false);
  }
}

async function catchUp() {
  for (let more = true; more; ) {
    const skipped = record.count;
    const answer = await call(`town/events/${skipped}`);
    if (skipped === record.count) record.add(answer);
    more = answer.more;
  }
  $("time").max = record.step;
  await loadMemories();
}

async function loadMemories() {
  const agent = chosen;
  const answer = agent === null ? null : await call(`town/memories/${encodeURIComponent(record.town.people[agent].name)}`);
  if (agent === chosen) [memories, shown] = [answer?.memories ?? [], ""];
}

const hour = (date) => date.toISOString().slice(11, 16);
const moment = (at) => `${record.date(at).toLocaleDateString("en-GB", { timeZone: "UTC", weekday: "short", day: "numeric", month: "short" })} ${hour(record.date(at))}`;
const called = (agent) => record.town.people[agent].called;

/** Each row is a text, a note under it, and whether it is the current one. */
function list(id, rows) {
  const item = ([text, note, isNow]) => element("li", { className: isNow ? "now" : "" }, text, element("small", {}, note ?? ""));
  $(id).replaceChildren(...(rows.length ? rows : [["Nothing yet."]]).map(item));
}

function showOverview() {
  const news = record.news.map((text, id) => {
    const [knowers, guests] = ["learn", "came"].map((kind) => record.until(kind, step).filter(({ news }) => news === id));
    const chain = knowers.filter(({ told }) => told).map(({ agent, told }) => `${called(told.by)} → ${called(agent)}`);
    const there = guests.length ? `\nThere: ${guests.map(({ agent }) => called(agent)).join(", ")}` : "";
    return knowers.length && [text, `${knowers.length} of ${record.town.people.length} know. ${chain.join(", ")}${there}`];
  });
  list("news", news.filter(Boolean));
  list("talks", record.until("talk", step).slice(-5).reverse().map(({ step: at, between, topic, lines }) => [
    `${moment(at)}, ${between.map(called).join(" and ")}: ${topic}`,
    lines.map(([agent, line]) => `${called(agent)}: ${line}`).join("\n"),
  ]));
}

function showPerson() {
  const { task, tile, walking } = record.figure(chosen, step);
  const [now, thing] = [record.date(step) / 60000, record.town.objects[task?.object]?.name];
  $("about").textContent = record.town.people[chosen].about;
  $("doing").textContent = `${walking ? "On the way to" : "Now"}: ${task?.text ?? "sleeping"}${thing ? ` (${thing})` : ""}, ${record.place(tile)}`;
  const parts = record.last("plan", step, chosen)?.parts ?? [];
  list("plan", parts.map(([start, end, place, activity]) => [`${hour(new Date(start * 60000))} ${activity}`, place, start <= now && now < end]));
  const ties = new Map(record.until("tie", step, chosen).map((event) => [event.other, event]));
  list("ties", [...ties.values()].sort((a, b) => b.tie.affinity - a.tie.affinity).map(({ other, bond, tie }) => [
    `${record.town.people[other].name}: ${bond} (${tie.affinity > 0 ? "+" : ""}${tie.affinity})`,
    [tie.summary, tie.topic && `Last talked about ${tie.topic}.`].filter(Boolean).join(" "),
  ]));
  const known = memories.filter((memory) => memory.step <= step).slice(-SHOWN).reverse();
  list("memories", known.map(({ step: at, text, rating, origin }) => [text, `${moment(at)}, ${origin}, rated ${rating}`]));
}

function show() {
  view.draw(step, chosen);
  $("time").value = step;
  $("status").textContent = isAdvancing && step >= record.step ? "Thinking…" : step < record.step ? "Replay" : "Live";
  const key = `${Math.floor(step)} ${chosen}`;
  if (key === shown) return;
  shown = key;
  const tally = step >= record.step ? record.tally : record.last("tally", step)?.tally ?? {};
  $("clock").textContent = moment(step);
  $("tally").textContent = `${record.until("talk", step).length} talks · ${(tally.tokens ?? 0).toLocaleString("en")} tokens · ${tally.fallbacks ?? 0} fallbacks in ${tally.decisions ?? 0} decisions`;
  [$("overview").hidden, $("details").hidden] = [chosen !== null, chosen === null];
  if (chosen === null) showOverview();
  else showPerson();
}

function play(isOn) {
  playing = isOn;
  $("play").textContent = isOn ? "Pause" : "Play";
}

async function runOn(steps) {
  isAdvancing = true;
  await attempt(() => call("town/advance", { steps }).finally(catchUp));
  isAdvancing = false;
}

function frames(before) {
  requestAnimationFrame((now) => {
    if (playing) {
      const pace = $("speed").value / record.town.step_seconds;
      step = Math.min(record.step, step + (pace * Math.min(Math.max(now - before, 0), 500)) / 1000);
      if (!$("live").checked && step >= record.step) play(false);
      else if ($("live").checked && !isAdvancing && record.step - step < pace) runOn(Math.min(360, Math.ceil(pace * LOOK_AHEAD)));
    }
    show();
    frames(now);
  });
}

function choose(agent) {
  [chosen, memories, $("person").value, $("reply").textContent] = [agent, [], agent ?? "", ""];
  attempt(loadMemories);
}

async function address(how, words) {
  const { name } = record.town.people[chosen];
  $("reply").textContent = "…";
  if (how === "whisper") {
    await call("town/whisper", { name, thought: words });
    $("reply").textContent = `${name} has the thought at ${moment(record.step)}.`;
  } else {
    const npc = `npcs/${encodeURIComponent(name)}`;
    $("reply").textContent = `${name}: ${(await call(`${npc}/say`, { line: words })).result.text}`;
    await call(`${npc}/end_talk`, {});
  }
  await catchUp();
}

async function start() {
  const town = await call("town");
  record = new Record(town);
  await catchUp();
  $("name").textContent = town.name || "Town";
  $("person").append(...town.people.map(({ name }, agent) => new Option(name, agent)));
  view = new MapView($("map"), record, choose);
  step = record.step;
  $("play").onclick = () => play(!playing);
  $("time").oninput = () => (step = Number($("time").value));
  $("person").onchange = () => choose($("person").value === "" ? null : Number($("person").value));
  $("address").onsubmit = (event) => {
    event.preventDefault();
    const words = $("words").value;
    $("words").value = "";
    attempt(() => address(event.submitter.value, words));
  };
  frames(performance.now());
}

$("token-field").onsubmit = (event) => {
  event.preventDefault();
  $("token-field").hidden = true;
  attempt(record ? catchUp : start);
};
attempt(start);
