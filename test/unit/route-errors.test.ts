import { Hono } from "hono";
import { afterEach, expect, test, vi } from "vitest";
import { onError } from "../../functions/routes/errors.ts";
import { notFound } from "../../shared/lib/errors.ts";

afterEach(() => vi.restoreAllMocks());

async function answerTo(error) {
  const log = vi.spyOn(console, "error").mockImplementation(() => {});
  const app = new Hono().onError(onError).get("/", () => Promise.reject(error));
  const response = await app.request("/");
  return {
    status: response.status,
    body: await response.json(),
    logged: log.mock.calls.map(([line]) => JSON.parse(line)),
  };
}

test.each([
  new TypeError("Cannot read properties of undefined (reading 'secret')"),
  new Error("no such table: secret: SQLITE_ERROR"),
  new Error("The secret page was not built"),
])("a programming error is a 500 whose stack is in the log and not in the answer: %s", async (error) => {
  const { status, body, logged } = await answerTo(error);
  expect([status, body.error_code]).toEqual([500, "internal_error"]);
  expect(body.error).not.toContain("secret");
  expect(logged).toMatchObject([{ error: error.message, stack: expect.stringContaining("route-errors.test.ts") }]);
});

test.each([
  Object.assign(new Error("Anything"), { retryable: true }),
  Object.assign(new Error("Anything"), { overloaded: true }),
  new Error("database or disk is full: SQLITE_FULL"),
  new Error("Durable Object reset because its code was updated."),
  new Error("Network connection lost."),
])("storage that cannot be reached is a 503: %s", async (error) => {
  const { status, body, logged } = await answerTo(error);
  expect([status, body.error_code, logged.length]).toEqual([503, "unavailable", 1]);
});

test("an expected refusal is not logged", async () => {
  expect(await answerTo(notFound("Gone."))).toEqual({
    status: 404,
    body: { error: "Gone.", error_code: "not_found" },
    logged: [],
  });
});
