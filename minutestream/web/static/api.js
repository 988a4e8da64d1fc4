// The page uses the same API as any program. Its token is in a cookie that scripts cannot read.

import { t } from "./words.js";

const ROOT = "api/v1";

const unanswered = new Map(); // by route, its latest write

export const session = {};
export const mayWrite = () => ["member", "admin"].includes(session.role);

/** path`/meetings/${id}` encodes each value. */
export const path = (parts, ...values) => String.raw({ raw: parts }, ...values.map(encodeURIComponent));
export const address = (route) => ROOT + route;

/** A write that got no answer may have been done. If it is tried again it has the same key, and is done once. */
export async function call(method, route, body, headers = {}) {
  const request = JSON.stringify([method, body]);
  const isWrite = method !== "GET";
  if (isWrite && unanswered.get(route)?.request !== request) unanswered.set(route, { request, key: randomKey() });
  const key = isWrite ? { "Idempotency-Key": unanswered.get(route).key } : {};
  const json = body === undefined ? {} : { "Content-Type": "application/json" };
  try {
    const response = await send(route, {
      method,
      headers: { ...json, ...key, ...headers },
      body: JSON.stringify(body),
    });
    const reply = response.status === 204 ? null : await response.json();
    if (isWrite) unanswered.delete(route);
    return reply;
  } catch (error) {
    if (isWrite && error.status < 500) unanswered.delete(route);
    throw error;
  }
}

// randomUUID is missing on a page that came by plain HTTP.
const randomKey = () => crypto.getRandomValues(new Uint32Array(4)).join("-");

/** For a write that is refused because someone else came first: show what stands now, and then why. */
export const showingNew = (reload) => async (error) => {
  if (error.status === 409) await reload();
  throw error;
};

export const get = (route) => call("GET", route);
export const post = (route, body = {}) => call("POST", route, body);

/** Resolves to the stored meeting. The server reports its share of the work line by line. */
export async function upload(file, date, onProgress) {
  const route = path`/meetings?name=${file.name}` + (date ? path`&default_date=${date}` : "");
  const response = await send(route, { method: "POST", body: file, headers: { Accept: "application/x-ndjson" } });
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  for (let rest = "", part; !(part = await reader.read()).done;) {
    const lines = (rest + part.value).split("\n");
    rest = lines.pop();
    for (const line of lines.map((text) => JSON.parse(text))) {
      if (line.error) throw new Error(line.error);
      if (line.meeting) return line;
      onProgress(line.progress);
    }
  }
  throw unreachable();
}

async function send(route, options) {
  const response = await fetch(address(route), options).catch(() => Promise.reject(unreachable()));
  if (response.ok) return response;
  const reply = await response.json().catch(() => ({ error: response.statusText }));
  throw Object.assign(new Error(reply.error), { status: response.status });
}

const unreachable = () => new Error(t("The server does not answer. Is minutestream serve still running?"));
