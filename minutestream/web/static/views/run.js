// A run, told from its stored steps.

import { get, mayWrite, path, post, showingNew } from "../api.js";
import { badge, button, dialog, dotted, empty, field, fill, h } from "../dom.js";
import { meetingLink } from "../links.js";
import { stateOf } from "../states.js";
import { t } from "../words.js";
import { context } from "./context.js";
import { plan } from "./plan.js";
import { timeOf } from "./plot.js";

export async function runs() {
  const listed = await get("/runs?every=true");
  const row = (each) =>
    h(
      "li",
      h(
        "div.row",
        h("a", { href: path`#/runs/${each.run}` }, h("strong", each.request || each.run)),
        badge(...stateOf(each.status)),
      ),
      h("p.muted", dotted(timeOf(each.started), each.user, each.kind, each.meeting)),
    );
  const none = empty(
    t("No runs yet."),
    t("Each question, request and diagnosis is listed here, with what it saw and cost."),
  );
  return h("div.narrow", h("div.head", h("h1", t("Runs"))), listed.length ? h("ul.list.card", listed.map(row)) : none);
}

export async function run({ name }) {
  const { meeting, steps, verdict, correction } = await get(path`/runs/${name}`);
  const of = (type) => steps.filter((step) => step.type === type).map((step) => step.data);
  const [started, route, finished] = [of("run.started")[0], of("route.chosen")[0], of("run.finished").at(-1)];
  const result =
    of("answer.given")[0]?.answer ??
    of("action.reported").at(-1)?.text ??
    of("diagnosis.given").map((given) => stateOf(given.recovery)[0])[0];
  const said =
    meeting && of("context.selected").length ? (await get(path`/meetings/${meeting}/transcript`)).utterances : [];
  const words = new Map(said.flatMap((each) => each.evidence.map((evidence) => [evidence, each.text])));
  const status = finished?.status ?? "running";
  const about = dotted(
    timeOf(steps[0].time),
    steps[0].actor,
    meeting && meetingLink(meeting, meeting),
    finished?.reason,
  );
  return [
    h(
      "div.head",
      h("div", h("div.row", h("h1", started?.subject || name), badge(...stateOf(status))), h("p.muted", about)),
    ),
    h(
      "div.columns.wide-first",
      h(
        "div.stack",
        h(
          "section.card.stack",
          h("h2", t("Result")),
          h("p.lines", result ?? t("None so far.")),
          route && finished && mayWrite() && feedback(name, route, { verdict, correction }),
        ),
        of("plan.made")
          .slice(-1)
          .map((made) => plan(made, of("call.recorded"))),
        of("context.measured").map((measured) =>
          context(
            measured,
            of("context.selected").findLast((selected) => selected.tier === measured.tier),
            words,
          ),
        ),
      ),
      h("div.stack", route && routeOf(route), cascade(of("model.completed")), cost(of)),
    ),
  ];
}

function feedback(name, route, was) {
  const state = h("span.muted", { role: "status" });
  const show = (given) =>
    fill(state, given ? { right: t("Marked as right."), wrong: t("Marked as wrong.") }[given] : t("Was this right?"));
  async function reload() {
    const { verdict, correction } = await get(path`/runs/${name}`);
    was = { verdict, correction };
    show(verdict);
  }
  const give = (body) => post(path`/runs/${name}/feedback`, { ...body, was }).then(reload, showingNew(reload));
  const others = route.alternatives.map((each) => each.route).filter((other) => other !== route.route);
  const wrong = () =>
    dialog(
      t("What was wrong?"),
      [
        field(
          t("What it should have said (optional)"),
          { name: "correction", rows: 3, value: was.correction },
          "textarea",
        ),
        others.length > 0 &&
          h(
            "label.field",
            h("span", t("What it should have done (optional)")),
            h(
              "select",
              { name: "route" },
              ["", ...others].map((other) => h("option", other)),
            ),
          ),
      ],
      t("Save"),
      (values) => give({ verdict: "wrong", ...values }),
    );
  return h(
    "div.row.end",
    show(was.verdict),
    button(t("Right"), () => give({ verdict: "right" })),
    button(t("Wrong"), wrong),
  );
}

const facts = (title, rows, ...rest) =>
  h(
    "section.card",
    h("h2", title),
    rest,
    h(
      "dl",
      rows.map(([name, value]) => [h("dt", name), h("dd", value)]),
    ),
  );

function routeOf(route) {
  const best = route.alternatives.toSorted((one, other) => other.score - one.score).slice(0, 5);
  const rows = best.map((each) => [
    each.route === route.route ? h("strong", each.route) : each.route,
    best.length > 1 && each.score.toFixed(1),
  ]);
  return facts(
    t("Route"),
    rows,
    h("p.muted", t("Chosen by {0}, with probability {1}.", route.policy, +route.probability.toFixed(2))),
  );
}

function cascade(tries) {
  const row = (each) =>
    h(
      "li",
      h("div.row.between", h("strong", each.tier), badge(...stateOf(each.outcome))),
      h("p.muted", dotted(each.model, each.seconds && `${each.seconds} s`, each.reason)),
    );
  return tries.length > 0 && h("section.card", h("h2", t("Cascade")), h("ol.list.bare", tries.map(row)));
}

function cost(of) {
  const [usage, measured] = [of("provider.usage"), of("run.measured").at(-1)];
  const calls = [...new Map(of("call.recorded").map((call) => [call.call, call])).values()];
  const sum = (records, name) => records.reduce((total, record) => total + (record[name] ?? 0), 0);
  return facts(t("Cost"), [
    [t("Time"), measured ? `${measured.seconds} s` : "–"],
    [t("Tool calls"), calls.filter((call) => call.attempts).length],
    [t("Calls to chat models"), usage.length],
    [t("Tokens in and out"), `${sum(usage, "prompt_tokens")} / ${sum(usage, "completion_tokens")}`],
    [t("Price"), `${+sum([...usage, ...calls], "cost").toPrecision(3)} ${measured?.currency ?? ""}`],
  ]);
}
