import { acting, badge, button, dotted, h } from "../dom.js";
import { t } from "../words.js";

const MOST_CITED = 3;

/** `opened` holds the citations whose words are shown, and `redraw` is called when that changes. */
export function minutesOf(minutes, transcript, edit, opened, redraw) {
  /** The buttons that cite some evidence, and the quotations that are open. */
  function citations(owner, evidence) {
    const cited = evidence.slice(0, MOST_CITED).map((name) => [name, `${owner} ${name}`]);
    const toggle = (name, key) => () => (opened.delete(key) || (opened.add(key), transcript.reveal(name)), redraw());
    const cites = cited.map(([name, key]) =>
      button(transcript.label(name), toggle(name, key), "cite", {
        "data-key": key,
        "aria-expanded": String(opened.has(key)),
      }),
    );
    return [cites, cited.map(([name, key]) => opened.has(key) && h("blockquote", transcript.at(name)?.text))];
  }

  function point(topic, { text, evidence }, number) {
    const [cites, quotes] = citations(`${topic.id}.${number}`, evidence);
    return h("li", h("p", text, " ", h("span.cites", cites)), quotes);
  }

  function entry(item, text, detail = null, lead = null) {
    const points = item.points ?? [];
    const [cites, quotes] = citations(item.id, points.length ? [] : item.evidence);
    const change =
      edit &&
      button(t("Edit"), () => edit.item(item), "plain.edit", {
        "data-key": item.id,
        "aria-label": `${t("Edit")}: ${text}`,
      });
    return h(
      `li.entry.${item.status ?? ""}`,
      { "data-item": item.id },
      lead,
      h(
        "div",
        h("p.text", text),
        points.length > 0
          ? h("ul.points", points.map((one, number) => point(item, one, number)))
          : item.summary && h("p.summary", item.summary),
        h("p.cites", detail, cites, item.edited.length > 0 && h("span.muted", t("edited"))),
        quotes,
      ),
      change,
    );
  }

  function task(item) {
    const tick = acting(({ target }) =>
      edit.tick(item, target.checked).catch((error) => ((target.checked = !target.checked), Promise.reject(error))),
    );
    const box = h("input", {
      type: "checkbox",
      checked: item.status === "done",
      disabled: !edit,
      onchange: tick,
      "aria-label": item.text,
      "data-key": `tick ${item.id}`,
    });
    return entry(
      item,
      item.text,
      h("span.detail", dotted(item.owner ?? t("No owner"), item.due ?? item.due_text)),
      box,
    );
  }

  function suggestion(item) {
    const [cites, quotes] = citations(item.id, item.evidence);
    const choice = (label, work) =>
      button(label, work, "plain", { "data-key": `${label} ${item.id}`, "aria-label": `${label}: ${item.text}` });
    const detail = dotted(item.kind === "task" ? t("Task") : t("Decision"), item.owner, item.due_text, item.reason);
    return h(
      "li.entry.suggestion",
      { "data-item": item.id },
      h("div", h("p.text", item.text), h("p.cites", h("span.detail", detail), cites), quotes),
      edit && [choice(t("Accept"), () => edit.accept(item)), choice(t("Dismiss"), () => edit.dismiss(item))],
    );
  }

  /** Folded away, so that the minutes are not read with them. */
  function suggestions() {
    const ontoggle = ({ target }) => (target.open ? opened.add("suggestions") : opened.delete("suggestions"));
    return h(
      "details.suggestions",
      { open: opened.has("suggestions"), ontoggle },
      h("summary", { "data-key": "suggestions" }, `${t("Suggestions")} (${minutes.suggestions.length})`),
      h("p.muted", t("These are doubtful. They stay out of the minutes unless you accept them.")),
      h("ul", minutes.suggestions.map(suggestion)),
    );
  }

  function part(title, entries, kind = null) {
    const add =
      edit &&
      kind &&
      button(t("Add"), () => edit.add(kind), "plain", { "data-key": kind, "aria-label": `${t("Add")}: ${title}` });
    const none = minutes.status === "active" ? t("None so far.") : t("None.");
    return h(
      "section",
      h("div.row.between", h("h2", title), add),
      entries.length ? h("ul", entries) : h("p.muted", none),
    );
  }

  const topic = (item) =>
    item.status === "open" ? h("li.entry.muted", t("Being discussed now…")) : entry(item, item.title);
  return [
    minutes.overview && h("p.overview", minutes.overview),
    part(
      t("Decisions"),
      minutes.decisions.map((item) => entry(item, item.text, item.status === "superseded" && badge(t("Superseded")))),
      "decision",
    ),
    part(t("Tasks"), minutes.actions.map(task), "task"),
    minutes.suggestions.length > 0 && suggestions(),
    minutes.questions.length > 0 &&
      part(
        t("Open questions"),
        minutes.questions.map((item) => entry(item, item.text)),
        "question",
      ),
    part(t("Topics"), minutes.topics.map(topic)),
  ];
}
