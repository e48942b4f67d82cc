// Elements from plain values. A string always becomes a text node, never markup.

export const html = (tag, ...contents) => fill(document.createElement(tag), ...contents);

export const svg = (tag, ...contents) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), ...contents);

function fill(element, attributes = {}, ...children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name === "style") setStyle(element, value);
    else if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else element.setAttribute(name, value);
  }
  element.append(...children.flat(Infinity).filter(Boolean));
  return element;
}

/** The content security policy forbids `style` attributes, and allows this. */
export function setStyle(element, properties) {
  for (const [name, value] of Object.entries(properties)) element.style.setProperty(name, value);
}

/** Isolated, so that a right-to-left term cannot reorder the text around it. */
export const termText = (text) => html("bdi", {}, text);

export const card = (className, title, note, ...body) =>
  html(
    "section",
    { class: `card ${className}` },
    html("div", { class: "card-head" }, html("h2", {}, title), note && html("p", {}, note)),
    body,
  );

export const counted = (count, noun) =>
  `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
