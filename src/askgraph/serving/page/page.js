// The question lives in the address after "#", so Back, reloading and sharing a link all work.

import { get, post, setToken } from "./api.js";
import { completeNames } from "./completion.js";
import { byId, counted, element, visible } from "./elements.js";
import { resultSections, summary } from "./result.js";

const input = byId("question");
const closeSuggestions = completeNames(input, byId("suggestions"));
let graph;
let latest = 0;

function report(error) {
  const isLocked = error?.status === 401;
  const wasLocked = !byId("unlock").hidden;
  byId("unlock").hidden = !isLocked;
  byId("asking").hidden = isLocked;
  if (isLocked) byId("token").focus();
  else if (wasLocked) input.focus();
  byId("problem").hidden = !error || (isLocked && !wasLocked);
  const message = isLocked ? "that is not this server's token" : error?.message;
  byId("problem").textContent = error ? visible(`Sorry, ${message}.`) : "";
}

async function describeGraph() {
  graph = await get("graph");
  // Finding examples takes many questions, so an answer does not wait for it.
  get("examples").then(showExamples, report);
  const { facts, entities } = graph.counts;
  const size = [counted(facts, "fact"), counted(entities, "entity", "entities")];
  byId("graph").textContent = visible([graph.sources.slice(0, 3).join(", "), ...size].join(" · "));
}

function showExamples(examples) {
  const links = examples.map((text) => element("a", { href: address(text) }, text));
  byId("examples").replaceChildren(...links.map((link) => element("li", {}, link)));
}

function address(question, reading) {
  return `#${new URLSearchParams({ q: question, ...(reading && { reading }) })}`;
}

function go(hash) {
  if (location.hash === hash) show();
  else location.hash = hash;
}

async function sectionsFor(question, reading) {
  const [first, pinned] = await Promise.all([
    post("explain", { question }),
    reading && post("explain", { question, reading }),
  ]);
  const explanation = pinned || first;
  const sections = resultSections(explanation, {
    readings: first.result.readings,
    pinned: reading,
    read: (number) => go(address(question, number)),
    teach: graph.teachable && ((answers, topics) => post("feedback", { question, answers, topics })),
  });
  return [sections, summary(explanation.result)];
}

async function show() {
  const request = ++latest;
  const parameters = new URLSearchParams(location.hash.slice(1));
  const question = (input.value = parameters.get("q") ?? "");
  document.title = question ? visible(`${question} · askgraph`) : "askgraph";
  closeSuggestions();
  byId("result").ariaBusy = "true";
  let [sections, spoken, failure] = [[], "", null];
  try {
    if (!graph) await describeGraph();
    if (question) [sections, spoken] = await sectionsFor(question, Number(parameters.get("reading")));
  } catch (error) {
    failure = error;
  }
  if (request !== latest) return;
  const focused = document.activeElement.id;
  byId("result").replaceChildren(...sections);
  byId("result").ariaBusy = "false";
  byId("summary").textContent = visible(spoken);
  byId(focused)?.focus();
  report(failure);
}

byId("asking").addEventListener("submit", (event) => {
  event.preventDefault();
  go(address(input.value));
});
byId("unlock").addEventListener("submit", (event) => {
  event.preventDefault();
  setToken(byId("token").value);
  show();
});
addEventListener("hashchange", show);
show();
