// One meeting. It is fetched again whenever its events say that something changed.

import { address, call, get, mayWrite, path, showingNew } from "../api.js";
import { badge, button, clock, dotted, fill, h, notify, refill } from "../dom.js";
import { evidenceLink, meetingOf } from "../links.js";
import { released } from "../pressing.js";
import { t } from "../words.js";
import { asking } from "./asking.js";
import { editors } from "./editing.js";
import { minutesOf } from "./minutes.js";
import { sending } from "./sending.js";
import { timeline } from "./timeline.js";
import { Transcript } from "./transcript.js";

const PAUSE_MILLISECONDS = 300;

export async function meeting({ name, query, signal }) {
  const route = path`/meetings/${name}`;
  const [head, bands, sheet, link] = [h("div.head"), h("div"), h("div.card.minutes"), h("div")];
  const send = (method, part, body) => call(method, route + part, body).then(load, showingNew(load));
  const edit = mayWrite() && editors(send, () => ({ minutes, said: spoken }));
  const transcript = new Transcript(edit);
  const opened = new Set();
  let [minutes, spoken, asked] = [null, null, 0];

  function draw() {
    refill(head, heading(minutes, route, edit));
    refill(bands, timeline(minutes, transcript, edit));
    refill(sheet, minutesOf(minutes, transcript, edit, opened, draw), edit && removed(spoken.removed, edit));
  }

  async function load() {
    const turn = ++asked;
    const said = await get(`${route}/transcript`); // first, so that the minutes are no older than its last event
    const latest = await get(route);
    await released();
    if (turn < asked && minutes) return said;
    [minutes, spoken] = [latest, said];
    transcript.show(said.utterances, minutes.status === "active");
    draw();
    return said;
  }

  follow(`${route}/events`, (await load()).last_event_id, load, link, signal);
  if (query.has("at")) setTimeout(() => transcript.reveal(query.get("at"), true));
  const cite = (evidence) =>
    meetingOf(evidence) === name
      ? button(transcript.label(evidence), () => transcript.reveal(evidence, true), "cite")
      : evidenceLink(evidence);
  return [head, link, bands, h("div.columns", h("div.stack", sheet, asking(name, cite)), transcript.element)];
}

/** One load at a time, and one more if anything came meanwhile. The browser resumes a broken stream by itself. */
function follow(route, after, load, link, signal) {
  const say = (text) => fill(link, h("p.error", { role: "alert" }, text));
  let [events, isStale, isLoading] = [null, false, false];
  async function refresh() {
    isStale = true;
    if (isLoading) return;
    for (isLoading = true; isStale && !signal.aborted;) {
      isStale = false;
      await load().catch((error) => notify(error.message, "bad"));
      await new Promise((resolve) => setTimeout(resolve, PAUSE_MILLISECONDS));
    }
    isLoading = false;
  }
  // A browser opens only six connections to a host, so a tab that is not looked at gives its own up.
  function listen() {
    events?.close();
    if (document.hidden || signal.aborted) return;
    events = new EventSource(address(`${route}?after=${after}`));
    events.onmessage = ({ lastEventId }) => ((after = lastEventId), refresh());
    events.onopen = () => link.firstChild && (fill(link), refresh());
    events.onerror = () =>
      say(
        events.readyState === EventSource.CLOSED
          ? t("Updates have stopped. Reload the page.")
          : t("The connection is lost. Trying again…"),
      );
  }
  document.addEventListener("visibilitychange", listen, { signal });
  signal.addEventListener("abort", listen);
  listen();
}

function removed(texts, edit) {
  const entry = ([id, text]) =>
    h(
      "li.entry",
      h("p.muted", text),
      button(t("Restore"), () => edit.restore(id), "plain", { "data-key": `restore ${id}` }),
    );
  const entries = Object.entries(texts);
  return (
    entries.length > 0 &&
    h("details.removed", h("summary", `${t("Removed")} (${entries.length})`), h("ul", entries.map(entry)))
  );
}

function heading(minutes, route, edit) {
  const download = (format, label) =>
    h("a.button", { href: address(`${route}/minutes?format=${format}`), download: true, "data-key": format }, label);
  const length = minutes.topics.at(-1)?.end;
  const service = minutes.service && h("a", { href: path`#/services/${minutes.service}` }, minutes.service);
  const isLive = minutes.status === "active";
  return [
    h(
      "div",
      h(
        "div.row",
        h("h1", minutes.title),
        isLive && badge(t("Live"), "live"),
        edit && button(t("Edit"), () => edit.header(minutes), "plain", { "data-key": "header" }),
      ),
      h("p.muted", dotted(minutes.date ?? t("No date"), length && clock(length), service)),
    ),
    h(
      "div.row",
      edit && isLive && button(t("End meeting"), edit.end, "", { "data-key": "end" }),
      download("docx", "Word"),
      download("md", "Markdown"),
      edit && button(t("Send…"), () => sending(minutes.meeting), "primary", { "data-key": "send" }),
    ),
  ];
}
