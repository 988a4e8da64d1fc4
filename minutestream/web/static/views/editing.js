// The corrections. Only fields that were changed are sent, so that the others go on following the speech.

import { path } from "../api.js";
import { button, dialog, field, h, notify } from "../dom.js";
import { t } from "../words.js";

/** `shown` gives the minutes and the transcript as they were last loaded. */
export function editors(send, shown) {
  /** After a refusal that showed someone else's value, saving again is meant to replace that. */
  function change(title, before, present, controls, part, other = null) {
    let seen = before;
    const save = (values) => {
      const changed = changesTo(before, values);
      const was = Object.fromEntries(Object.keys(changed).map((name) => [name, seen[name] ?? null]));
      if (!Object.keys(changed).length) return null;
      return send("PATCH", part, { ...changed, was }).catch((error) => {
        if (error.status === 409) seen = present() ?? seen;
        throw error;
      });
    };
    dialog(title, controls, t("Save"), save, other);
  }

  function item(entry) {
    const before = editable(entry);
    const [part, isTopic] = [path`/items/${entry.id}`, "summary" in entry];
    const controls = [
      isTopic && field(t("Title"), { name: "title", value: entry.title, required: true }),
      text(before.text, !isTopic),
      "owner" in entry && ofTask(before),
    ];
    change(
      t("Correct this item"),
      before,
      () => editable(itemsOf(shown().minutes).find((each) => each.id === entry.id) ?? entry),
      controls,
      part,
      !isTopic && { label: t("Remove"), work: () => remove(entry) },
    );
  }

  const restore = (id) => send("POST", path`/items/${id}/restore`);
  async function remove(entry) {
    await send("DELETE", path`/items/${entry.id}`);
    notify(
      t("Removed."),
      "",
      button(t("Undo"), () => restore(entry.id), "plain"),
    );
  }

  function speaker(name) {
    const rename = (to) => send("POST", "/speakers", { speaker: name, name: to });
    const split = (former) => button(t("Split {0} off again", former), () => rename(former).then(() => box.close()));
    const controls = [
      field(t("Name"), { name: "name", value: name, required: true }),
      h("p.muted", t("Another speaker's name merges the two.")),
      new Map(Object.entries(shown().said.merged)).get(name)?.map(split),
    ];
    const box = dialog(t("Rename a speaker"), controls, t("Save"), (values) => rename(values.name));
  }

  function accept(suggestion) {
    const before = { ...suggestion, due: suggestion.due_text };
    const save = (values) =>
      send("POST", path`/suggestions/${suggestion.id}/accept`, {
        ...changesTo(before, values),
        was: { status: "open" },
      });
    const controls = [text(before.text), suggestion.kind === "task" && ofTask(before)];
    dialog(t("Accept this suggestion"), controls, t("Accept"), save);
  }

  return {
    item,
    accept,
    speaker,
    restore,
    dismiss: remove,
    add: (kind) =>
      dialog(t("Add an item"), [text(""), kind === "task" && ofTask({})], t("Add"), (values) =>
        send("POST", "/items", { kind, ...values }),
      ),
    tick: (task, isDone) => send("PATCH", path`/items/${task.id}`, { status: isDone ? "done" : "open" }),
    utterance: (said) =>
      change(
        t("Correct these words"),
        said,
        () => shown().said.utterances.find((each) => each.id === said.id),
        [text(said.text), field(t("Speaker"), { name: "speaker", value: said.speaker })],
        path`/utterances/${said.id}`,
      ),
    header: (minutes) =>
      change(
        t("Title and date"),
        minutes,
        () => shown().minutes,
        [
          field(t("Title"), { name: "title", value: minutes.title, required: true }),
          field(t("Date"), { name: "date", type: "date", value: minutes.date, required: Boolean(minutes.date) }),
        ],
        "",
      ),
    end: () =>
      dialog(
        t("End meeting"),
        h("p", t("The minutes are completed. More speech opens it again.")),
        t("End meeting"),
        () => send("POST", "/end"),
      ),
  };
}

const itemsOf = (minutes) => [...minutes.decisions, ...minutes.actions, ...minutes.questions, ...minutes.topics];
const editable = (entry) => ({ ...entry, text: entry.text ?? entry.summary, due: entry.due ?? entry.due_text });
const changesTo = (before, values) =>
  Object.fromEntries(Object.entries(values).filter(([name, value]) => value !== (before[name] ?? "")));
const text = (value, required = true) => field(t("Text"), { name: "text", value, rows: 3, required }, "textarea");
const ofTask = (task) => [
  field(t("Owner"), { name: "owner", value: task.owner }),
  field(t("Due"), { name: "due", value: task.due, placeholder: t("2026-03-06, or by Friday") }),
];
