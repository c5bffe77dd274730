import { expect, test } from "vitest";
import { DAY, HOUR, SECOND } from "../../../shared/lib/time.ts";
import { failureOf, retryDelay } from "../../../shared/notifications/retry.ts";

const NOW = Date.parse("2027-01-09T10:00Z");
const failure = (status, { type = "webhook", retryAfter = null, body = "" } = {}) =>
  failureOf(type, { status, retryAfter, body }, NOW);

test("the delay doubles from two seconds to two minutes", () => {
  const seconds = [1, 2, 3, 6, 7, 5000].map((failures) => retryDelay(failures, failure(500), 0) / SECOND);
  expect(seconds).toEqual([2, 4, 8, 64, 120, 120]);
  expect(retryDelay(1, failure(500), 1)).toBe(2500);
});

test("only a 2xx is a delivery", () => {
  expect([200, 204, 302, 404, 500].filter((status) => !failure(status))).toEqual([200, 204]);
});

test.each([
  [{ retryAfter: "30" }, 30 * SECOND],
  [{ retryAfter: "Sat, 09 Jan 2027 10:01:00 GMT" }, 60 * SECOND],
  [{ type: "discord", body: '{"retry_after": 7.25}' }, 7250],
  [{ retryAfter: "99999999" }, HOUR],
  [{ retryAfter: "0" }, 2 * SECOND],
  [{ retryAfter: "soon", body: "<html>" }, 2 * SECOND],
])("after a 429 with %j the wait is %i ms", (reply, delay) => {
  expect(retryDelay(1, failure(429, reply), 0)).toBe(delay);
});

test("a webhook that is gone is left alone for a day, but a tunnel's 404 is only an outage", () => {
  const delays = [failure(410), failure(404, { type: "discord" }), failure(404)].map((each) => retryDelay(1, each, 0));
  expect(delays).toEqual([DAY, DAY, 2 * SECOND]);
});

test("only a complaint about the message itself is a rejection", () => {
  expect([400, 401, 403, 404, 413, 422, 429, 503].filter((status) => failure(status).rejected)).toEqual([
    400, 413, 422,
  ]);
});

test("an error repeats Slack's one-word cause, and no other reply", () => {
  expect(failure(403, { type: "slack", body: "invalid_token" }).message).toBe(
    "The receiver answered 403 invalid_token.",
  );
  expect(failure(404, { type: "slack", body: "Cannot POST /secret" }).message).toBe("The receiver answered 404.");
});
