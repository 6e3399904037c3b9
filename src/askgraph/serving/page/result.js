// Turns a result into the sections of the page.

import { counted, element, visible } from "./elements.js";

const ANSWERS_AT_FIRST = 8;
const MORE_ANSWERS = 200;
const FACTS_SHOWN = 4;
const RELATION = /(←[^←─→]+─|─[^←─→]+→)/;

/**
 * `readings` are those of the question as first asked, and `pinned` is the number of one picked.
 * `read(number)` shows another. `teach(answers, topics)` is absent where teaching is off.
 */
export function resultSections(explanation, { readings, pinned, read, teach }) {
  const { result } = explanation;
  const chosen = pinned || 1;
  const hasPaths = (result.answers[0] ?? result.candidates[0])?.paths.length;
  return [
    result.answers.length ? answers(result, readings[pinned - 1]?.score) : noAnswer(result),
    hasPaths && evidence(explanation),
    readings.length && readingChoices(result, readings, chosen, read),
    teach && teaching(result, readings[chosen - 1]?.topics ?? [], teach),
    result.sparql && sparql(result),
  ].filter(Boolean);
}

export function summary(result) {
  if (!result.answers.length) return `No answer: ${result.reason}.`;
  return `${counted(result.answer_count, "answer")}, the first being ${result.answers[0].label}.`;
}

function section(id, title, ...children) {
  return element("section", { id }, element("h2", {}, title), children);
}

function button(name, onclick, ...children) {
  return element(`button${name}`, { type: "button", onclick }, children);
}

function confidence(score) {
  return element(
    "span.confidence",
    { title: "Confidence" },
    element("meter", { value: score, ariaLabel: "Confidence" }),
    `${Math.round(100 * score)}%`,
  );
}

function answerRow(answer, labels, score = answer.score) {
  const facts = [...new Map(answer.paths.flat().map((f) => [JSON.stringify(f), f])).values()];
  const rows = facts.slice(0, FACTS_SHOWN).map((fact) => {
    const [head, relation, tail] = fact.map((id) => labels[id]);
    return element("li", {}, element("bdi", {}, head), " ", element("i", {}, relation), " ", tail);
  });
  const more = facts.length - rows.length;
  return element(
    "li.found",
    {},
    element(
      "span",
      {},
      element("strong", { title: answer.id }, answer.label),
      answer.inferred && element("span.badge", {}, "inferred"),
    ),
    confidence(score),
    element("ul.facts", {}, rows, more && element("li", {}, `and ${counted(more, "more fact")}`)),
  );
}

/** A picked reading's answers all score 1, so `pinnedScore`, the reading's own, is shown instead. */
function answers(result, pinnedScore) {
  const list = element("ol.card", { tabIndex: -1 });
  const more = button(".more", () => {
    extend(MORE_ANSWERS);
    if (more.hidden) list.focus({ preventScroll: true });
  });
  function extend(count) {
    const added = result.answers.slice(list.children.length, list.children.length + count);
    list.append(...added.map((answer) => answerRow(answer, result.labels, pinnedScore)));
    const left = result.answers.length - list.children.length;
    more.textContent = `Show ${Math.min(left, MORE_ANSWERS)} more`;
    more.hidden = !left;
  }
  extend(ANSWERS_AT_FIRST);
  const inferred =
    "Inferred: the graph does not store this. It is a guess from the facts shown, so check it.";
  return section(
    "answers",
    result.answer_count === 1 ? "Answer" : counted(result.answer_count, "answer"),
    result.answers.some((answer) => answer.inferred) && element("p.notice.doubt", {}, inferred),
    list,
    more,
  );
}

function noAnswer(result) {
  const nearest = result.candidates[0];
  const reason = result.reason.replace(/^./, (first) => first.toUpperCase());
  return section(
    "no-answer",
    "No answer",
    element("p.notice", {}, element("strong", {}, "The graph does not say."), ` ${reason}.`),
    nearest && element("h3", {}, "Nearest, not accepted"),
    nearest && element("ol.card.rejected", {}, answerRow(nearest, result.labels)),
  );
}

function evidence({ result, wide, narrow }) {
  const drawing = (name, svg) => {
    const parsed = new DOMParser().parseFromString(svg, "image/svg+xml");
    return element(`div.${name}`, {}, parsed.documentElement);
  };
  return section(
    "evidence",
    result.answers.length ? "Evidence" : "Nearest facts",
    element("figure.card", {}, drawing("wide", wide), drawing("narrow", narrow)),
  );
}

function readingChoices(result, readings, chosen, read) {
  const hasTwin = (one) => readings.some((other) => other !== one && other.text === one.text);
  const choices = readings.map((reading, n) => {
    const choice = button(
      ".reading",
      () => read(n + 1),
      element(
        "span",
        {},
        reading.text.split(RELATION).map((part, place) => (place % 2 ? element("i", {}, part) : part)),
        hasTwin(reading) && element("small", {}, reading.topics.join(", ")),
      ),
      element("span.quiet", {}, counted(reading.answer_count, "answer")),
      confidence(reading.score),
    );
    choice.id = `reading-${n + 1}`;
    choice.ariaPressed = String(n + 1 === chosen && result.answers.length > 0);
    return element("li", {}, choice);
  });
  const ambiguous = "A name in the question fits more than one thing. Check which was taken.";
  return section(
    "readings",
    result.answers.length ? "How the question was read" : "Ways to read the question",
    result.ambiguous && element("p.notice.doubt", {}, ambiguous),
    element("ol.card", {}, choices),
  );
}

function teaching(result, topics, teach) {
  const outcome = element("p.outcome", { role: "status", tabIndex: -1 });
  const choice = (text, answers, from) =>
    button(
      "",
      async () => {
        choices.disabled = true;
        try {
          const { file } = await teach(answers.map((answer) => answer.id), from);
          choices.remove();
          outcome.textContent = visible(`Saved in ${file}. Train on that file to apply it.`);
        } catch (error) {
          choices.disabled = false;
          outcome.textContent = visible(`Not saved: ${error.message}.`);
        }
        outcome.focus();
      },
      text,
    );
  const { answers, candidates } = result;
  // A list that was cut short would teach that the rest are wrong.
  const isWhole = answers.length > 0 && answers.length === result.answer_count;
  const others = candidates.filter((other) => answers.length !== 1 || other.id !== answers[0].id);
  const choices = element(
    "fieldset",
    { ariaLabel: "The right answer" },
    isWhole && choice(answers.length > 1 ? "These are right" : "This is right", answers, topics),
    choice("The graph has no answer", [], []),
    others.length &&
      element(
        "details",
        {},
        element("summary", {}, "Pick the one right answer"),
        element("div", {}, others.map((other) => choice(other.label, [other], []))),
      ),
  );
  return section("teaching", "Teach it", choices, outcome);
}

function sparql(result) {
  const code = element("pre.card", { tabIndex: 0 });
  code.textContent = result.sparql.split("\n").map(visible).join("\n");
  const copy = button(
    "",
    async () => {
      try {
        await navigator.clipboard.writeText(result.sparql);
        copy.textContent = "Copied";
      } catch {
        // Browsers withhold the clipboard from plain HTTP beyond loopback.
        getSelection().selectAllChildren(code);
        copy.textContent = "Selected: now copy it";
      }
    },
    "Copy",
  );
  return section("sparql", result.answers.length ? "SPARQL" : "SPARQL of the nearest", copy, code);
}
