// Elements are built from nodes and never from markup, so whatever people said stays text.

import { t } from "./words.js";

const SVG = new Set(["svg", "g", "line", "polyline", "circle", "rect", "text", "path", "title"]);
const NOTICE_MILLISECONDS = 6000;

/** h("p.muted", {onclick, style, ...attributes}, ...children). Children may be nested, null or false. */
export function h(selector, ...rest) {
  const [tag, ...classes] = selector.split(".");
  const element = SVG.has(tag)
    ? document.createElementNS("http://www.w3.org/2000/svg", tag)
    : document.createElement(tag);
  const attributes = rest[0]?.constructor === Object ? rest.shift() : {};
  element.classList.add(...classes.filter(Boolean));
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name === "style") Object.assign(element.style, value);
    else if (value != null && value !== false) element.setAttribute(name, value === true ? "" : value);
  }
  return fill(element, rest);
}

export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((child) => child || child === 0));
  return element;
}

/** Fill it again, and give the focus back to the control that has the same data-key. */
export function refill(element, ...children) {
  const key = element.contains(document.activeElement) && document.activeElement.dataset.key;
  fill(element, children);
  if (key) element.querySelector(`[data-key="${CSS.escape(key)}"]`)?.focus({ preventScroll: true });
}

export const badge = (text, tone = "") => h(`span.badge.${tone}`, text);
export const empty = (title, ...hint) => h("div.empty", h("strong", title), h("p", hint));
export const failure = (error) => h("p.error", { role: "alert" }, error.message);
export const section = (title, ...children) => h("section", h("h2", title), children);
export const dotted = (...parts) =>
  parts.filter(Boolean).flatMap((part, place) => [place > 0 && " · ", h("span.part", part)]);

export function field(label, attributes, tag = "input") {
  const control = h(tag, attributes);
  control.value = attributes.value ?? "";
  return h("label.field", h("span", label), control);
}

/** A handler during which its control is busy. What goes wrong is shown as a notice. */
export function acting(work) {
  return async (event) => {
    const control = event.currentTarget;
    if (event.type === "submit") event.preventDefault();
    if (control.ariaBusy === "true") return;
    control.ariaBusy = "true";
    try {
      await work(event);
    } catch (error) {
      notify(error.message, "bad");
    } finally {
      control.ariaBusy = null;
    }
  };
}

export const button = (label, work, kind = "", attributes = {}) =>
  h(`button.${kind}`, { type: "button", onclick: acting(work), ...attributes }, label);

export const form = (kind, submit, ...children) =>
  h(
    `form.${kind}`,
    { onsubmit: acting((event) => submit(Object.fromEntries(new FormData(event.target)), event.target)) },
    children,
  );

export function notify(text, tone = "", action = null) {
  const note = h(`p.${tone}`, text, action && " ", action);
  fill(document.getElementById("notice"), note);
  setTimeout(() => note.remove(), NOTICE_MILLISECONDS);
}

/**
 * A modal form. It stays open, with what was typed, if `submit` fails or returns false.
 * A request that has left cannot be called back, so until it is answered nothing offers to cancel it.
 */
export function dialog(title, children, label, submit, other = null) {
  const [fault, opener] = [h("div"), document.activeElement.closest("[data-key]")?.dataset.key ?? ""];
  // What opened it may have been drawn again meanwhile, or be gone.
  const refocus = () =>
    (document.querySelector(`[data-key="${CSS.escape(opener)}"]`) ?? document.querySelector("main")).focus({
      preventScroll: true,
    });
  const closing = (work) => async (values) => {
    try {
      fill(fault);
      cancel.disabled = true;
      if ((await work(values)) !== false) box.close();
    } catch (error) {
      if (box.open) fill(fault, failure(error));
      else notify(error.message, "bad"); // a browser closes it all the same at a second Escape
    } finally {
      cancel.disabled = false;
    }
  };
  const cancel = button(t("Cancel"), () => box.close());
  const buttons = h(
    "div.row.end",
    other && button(other.label, closing(other.work), "danger.apart"),
    cancel,
    h("button.primary", label),
  );
  const box = h(
    "dialog",
    {
      "aria-label": title,
      oncancel: (event) => cancel.disabled && event.preventDefault(),
      onclose: () => (box.remove(), document.activeElement === document.body && refocus()),
    },
    form("stack", closing(submit), h("h2", title), children, fault, buttons),
  );
  document.body.append(box);
  box.showModal();
  return box;
}

export function clock(seconds) {
  const two = (number) => String(Math.floor(number)).padStart(2, "0");
  const [hours, minutes] = [Math.floor(seconds / 3600), Math.floor((seconds % 3600) / 60)];
  return `${hours ? `${hours}:${two(minutes)}` : minutes}:${two(seconds % 60)}`;
}
