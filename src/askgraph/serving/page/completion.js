// Suggests the graph's names for the words before the caret, as an ARIA combobox.

import { get } from "./api.js";
import { element } from "./elements.js";

const PAUSE_MS = 80;

/** Returns a function that closes the list. */
export function completeNames(input, list) {
  let active = -1;
  let latest = 0;
  let timer;

  function show(options) {
    list.replaceChildren(...options);
    list.hidden = !options.length;
    input.ariaExpanded = String(!list.hidden);
    activate(-1);
  }

  function close() {
    clearTimeout(timer);
    latest += 1;
    show([]);
  }

  function activate(position) {
    active = position;
    [...list.children].forEach((option, n) => (option.ariaSelected = String(n === active)));
    input.setAttribute("aria-activedescendant", list.children[active]?.id ?? "");
  }

  async function suggest() {
    const request = latest;
    const end = input.selectionStart;
    // Asking reports whatever is wrong; a failed suggestion need not.
    const found = await get("complete", { text: input.value.slice(0, end) }).catch(() => null);
    if (request !== latest) return;
    const choose = (entity) => {
      input.setRangeText(entity.label, end - found.typed.length, end, "end");
      close();
    };
    const options = found?.entities.map((entity, n) =>
      element(
        "li",
        { id: `suggestion-${n}`, role: "option", onclick: () => choose(entity) },
        element("span", {}, entity.label),
        element("span.quiet", {}, entity.types.join(", ")),
      ),
    );
    show(options ?? []);
  }

  input.addEventListener("input", () => {
    clearTimeout(timer);
    latest += 1;
    activate(-1);
    timer = setTimeout(suggest, PAUSE_MS);
  });
  input.addEventListener("keydown", (event) => {
    const count = list.children.length;
    if (!count || event.isComposing) return;
    if (event.key === "ArrowDown") activate((active + 1) % count);
    else if (event.key === "ArrowUp") activate((Math.max(active, 0) + count - 1) % count);
    else if (["Enter", "Tab"].includes(event.key) && active >= 0) list.children[active].click();
    else if (event.key === "Escape") close();
    else return;
    event.preventDefault();
  });
  input.addEventListener("blur", close);
  // Otherwise the input would lose focus, and close the list, before the click lands.
  list.addEventListener("mousedown", (event) => event.preventDefault());
  return close;
}
