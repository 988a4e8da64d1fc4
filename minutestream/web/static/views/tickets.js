import { get, mayWrite, path, post, showingNew } from "../api.js";
import { badge, button, dotted, empty, h, notify, refill } from "../dom.js";
import { evidenceLink } from "../links.js";
import { released } from "../pressing.js";
import { t } from "../words.js";

export async function tickets() {
  const list = h("div.stack", { tabindex: -1 });
  async function load() {
    const open = await get("/tickets");
    await released();
    const none = empty(
      t("No change waits."),
      t("When a later meeting changes an owner, a date or a decision, you settle it here."),
    );
    refill(list, open.length ? open.map((ticket) => card(ticket, settle)) : none);
  }
  async function settle(ticket, verdict) {
    await post(path`/tickets/${ticket.id}/verdict`, { verdict, was: { status: "open" } }).catch(showingNew(load));
    notify(verdict === "accepted" ? t("Accepted.") : t("Rejected."));
    await load();
    list.focus({ preventScroll: true });
  }
  await load();
  return h("div.narrow", h("div.head", h("h1", t("Changes to review"))), list);
}

function card(ticket, settle) {
  const attribute =
    { owner: t("Owner"), due: t("Due"), status: t("Status"), outcome: t("Decision") }[ticket.attribute] ??
    ticket.attribute;
  const side = (kind, title, entry, date) =>
    h(
      `div.side.${kind}`,
      h("p.muted", title),
      h("strong", entry.value),
      entry.quote && h("blockquote", entry.quote),
      h(
        "p.cites",
        h("span.muted", dotted(entry.speaker, date)),
        entry.evidence[0] && evidenceLink(entry.evidence[0], t("The words")),
      ),
    );
  return h(
    "article.card.stack",
    { "data-ticket": ticket.id },
    h("div.row", badge(attribute), h("h2", ticket.text)),
    h(
      "div.columns",
      side("was", t("On record"), ticket.fact, ticket.fact.valid_from),
      side("new", t("Said later"), ticket, ticket.date),
    ),
    mayWrite() &&
      h(
        "div.row.end",
        button(t("Reject"), () => settle(ticket, "rejected")),
        button(t("Accept"), () => settle(ticket, "accepted"), "primary"),
      ),
  );
}
