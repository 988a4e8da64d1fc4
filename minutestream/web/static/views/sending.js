import { post } from "../api.js";
import { dialog, field, fill, h, notify } from "../dom.js";
import { language, t } from "../words.js";

/** In two steps: what would go out is shown, and then that very plan is confirmed. */
export function sending(meeting) {
  const preview = h("div", { "aria-live": "polite" });
  let planned = null;
  function show(report) {
    planned = ["planned", "confirm"].includes(report?.status) ? report.run : null;
    fill(
      preview,
      report?.status === "confirm" && h("p.error", { role: "alert" }, t("The minutes have changed. Nothing was sent.")),
      report && (planned ? h("pre", { tabindex: 0 }, outgoing(report.text)) : h("p.error.lines", report.text)),
    );
    box.querySelector(".primary").textContent = planned ? t("Send") : t("Preview");
  }
  async function submit({ to }) {
    const request = language === "zh" ? `把纪要发给 ${to}` : `Send the minutes to ${to}`;
    const report = await post("/requests", planned ? { confirms: planned } : { request, meeting, dry_run: true });
    const messages = report.calls.filter((each) => each.tool === "send_notification");
    const isRepeat = messages.every((each) => each.repeats);
    if (report.status === "done")
      return notify(isRepeat ? t("These minutes were sent before, and not again.") : t("Sent."));
    if (!box.open && planned)
      throw new Error(report.status === "confirm" ? t("The minutes have changed. Nothing was sent.") : report.text);
    show(report);
    return false;
  }
  const to = field(t("To: people, groups, channels or addresses"), {
    name: "to",
    required: true,
    placeholder: "team, #ops",
    oninput: () => show(null),
  });
  const box = dialog(t("Send the minutes"), [to, preview], t("Preview"), submit);
}

/** Of the plan's text: each message with its recipients, and any doubt. The first two lines and the last are for a terminal. */
const outgoing = (plan) =>
  plan
    .split("\n")
    .slice(2, -1)
    .map((line) => line.replace(/^\d+\. send_notification.*?: |^ {3}(\| ?)?/, ""))
    .join("\n");
