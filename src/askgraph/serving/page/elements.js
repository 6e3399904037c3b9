// Strings only ever become text nodes, so a label cannot add markup to the page.

const CONTROL = /[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g;

export const byId = (id) => document.getElementById(id);

/** Control characters are spelled out, so that they neither vanish nor reorder other text. */
export function visible(text) {
  return text.replace(CONTROL, (character) => {
    const code = character.charCodeAt(0).toString(16);
    return code.length > 2 ? `\\u${code}` : `\\x${code.padStart(2, "0")}`;
  });
}

/** `name` is a tag and its classes, as "p.note". Children that are not nodes or text are dropped. */
export function element(name, properties, ...children) {
  const [tag, ...classes] = name.split(".");
  const made = Object.assign(document.createElement(tag), properties);
  made.classList.add(...classes);
  for (const child of children.flat(Infinity)) {
    if (child) made.append(child instanceof Node ? child : visible(child));
  }
  return made;
}

export function counted(count, singular, plural = `${singular}s`) {
  return `${count.toLocaleString("en")} ${count === 1 ? singular : plural}`;
}
