// The corrections. Only fields that were changed are sent, so that the others go on following the speech.

import { path } from "../api.js";
import { dialog, field, h } from "../dom.js";
import { t } from "../words.js";

export function editors(send) {
  function change(title, before, controls, part, other = null) {
    const save = (values) => {
      const changed = changesTo(before, values);
      return Object.keys(changed).length ? send("PATCH", part, changed) : null;
    };
    dialog(title, controls, t("Save"), save, other);
  }

  function item(entry) {
    const before = { ...entry, text: entry.text ?? entry.summary, due: entry.due ?? entry.due_text };
    const [part, isTopic] = [path`/items/${entry.id}`, "summary" in entry];
    const controls = [
      isTopic && field(t("Title"), { name: "title", value: entry.title, required: true }),
      text(before.text, !isTopic),
      "owner" in entry && ofTask(before),
    ];
    change(
      t("Correct this item"),
      before,
      controls,
      part,
      !isTopic && { label: t("Remove"), work: () => send("DELETE", part) },
    );
  }

  function accept(suggestion) {
    const before = { ...suggestion, due: suggestion.due_text };
    const save = (values) => send("POST", path`/suggestions/${suggestion.id}/accept`, changesTo(before, values));
    const controls = [text(before.text), suggestion.kind === "task" && ofTask(before)];
    dialog(t("Accept this suggestion"), controls, t("Accept"), save);
  }

  return {
    item,
    accept,
    dismiss: (suggestion) => send("DELETE", path`/items/${suggestion.id}`),
    add: (kind) =>
      dialog(t("Add an item"), [text(""), kind === "task" && ofTask({})], t("Add"), (values) =>
        send("POST", "/items", { kind, ...values }),
      ),
    tick: (task, isDone) => send("PATCH", path`/items/${task.id}`, { status: isDone ? "done" : "open" }),
    speaker: (speaker) =>
      dialog(
        t("Rename a speaker"),
        field(t("Name"), { name: "name", value: speaker, required: true }),
        t("Save"),
        ({ name }) => send("POST", "/speakers", { speaker, name }),
      ),
    utterance: (said) =>
      change(
        t("Correct these words"),
        said,
        [text(said.text), field(t("Speaker"), { name: "speaker", value: said.speaker })],
        path`/utterances/${said.id}`,
      ),
    header: (minutes) =>
      change(
        t("Title and date"),
        minutes,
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

const changesTo = (before, values) =>
  Object.fromEntries(Object.entries(values).filter(([name, value]) => value !== (before[name] ?? "")));
const text = (value, required = true) => field(t("Text"), { name: "text", value, rows: 3, required }, "textarea");
const ofTask = (task) => [
  field(t("Owner"), { name: "owner", value: task.owner }),
  field(t("Due"), { name: "due", value: task.due, placeholder: t("2026-03-06, or by Friday") }),
];
