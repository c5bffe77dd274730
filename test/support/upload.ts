import { once } from "node:events";
import { request } from "node:http";
import { text } from "node:stream/consumers";
import { ADMIN_TOKEN } from "./fleetlamp.ts";

/** A POST on a connection of its own, whose body the test writes as slowly as it likes, or never finishes. */
export function startUpload(url, headers = {}) {
  const options = { method: "POST", agent: false, headers: { Authorization: `Bearer ${ADMIN_TOKEN}`, ...headers } };
  const upload = request(url, options).on("error", () => {});
  const answer = once(upload, "response").then(async ([response]) => ({
    status: response.statusCode,
    text: await text(response),
  }));
  return { upload, answer: answer.finally(() => upload.destroy()) };
}
