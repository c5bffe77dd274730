import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { ADMIN_TOKEN, READ_TOKEN, startFleetlamp } from "../support/fleetlamp.ts";

let lamp;
beforeAll(async () => {
  lamp = await startFleetlamp();
});
afterAll(() => lamp?.close());

const signIn = (token, headers) => lamp.request("POST", "/api/session", { body: { token }, token: null, headers });
const statusWith = async (cookie, method, path, headers, body) =>
  (await lamp.request(method, path, { token: null, headers: { Cookie: cookie.split(";")[0], ...headers }, body }))
    .status;
const incident = { title: "T", body: "B", impact: "none" };

test("signing in sets a cookie that scripts cannot read and that does not hold the token, and signing out ends it", async () => {
  const { json, headers } = await signIn(`${READ_TOKEN}\n`);
  const cookie = headers.get("Set-Cookie");
  expect(json).toEqual({ name: "read", scopes: ["read"] });
  expect(cookie).toMatch(/HttpOnly.*SameSite=Strict/);
  expect(cookie).not.toContain(READ_TOKEN);
  expect([await statusWith(cookie, "GET", "/api/clusters"), await statusWith(cookie, "GET", "/api/audit")]).toEqual([
    200, 403,
  ]);

  await statusWith(cookie, "DELETE", "/api/session");
  expect(await statusWith(cookie, "GET", "/api/clusters")).toBe(401);
});

test("a cookie writes only from Fleetlamp's own origin", async () => {
  const cookie = (await signIn(ADMIN_TOKEN)).headers.get("Set-Cookie");
  const write = (headers) => statusWith(cookie, "POST", "/api/incidents", headers, incident);
  expect(await write({ "Sec-Fetch-Site": "same-origin" })).toBe(201);
  expect(await write({ Origin: lamp.url })).toBe(201);
  for (const headers of [
    {},
    { Origin: "https://elsewhere.example" },
    { Origin: "null" },
    { "Sec-Fetch-Site": "same-site" },
  ]) {
    expect(await write(headers)).toBe(403);
  }
});

test("private answers are not stored or shared, and public ones have an ETag and CORS", async () => {
  const operator = await lamp.request("GET", "/api/components", { headers: { Origin: "https://elsewhere.example" } });
  expect([operator.headers.get("Cache-Control"), operator.headers.get("Access-Control-Allow-Origin")]).toEqual([
    "no-store",
    null,
  ]);

  const { headers } = await lamp.request("GET", "/api/incidents", { token: null });
  expect(headers.get("Access-Control-Allow-Origin")).toBe("*");
  expect(
    (await lamp.request("GET", "/api/incidents", { token: null, headers: { "If-None-Match": headers.get("ETag") } }))
      .status,
  ).toBe(304);
});

test("failed sign-ins are limited, without locking out bearer tokens", async () => {
  const besieged = await startFleetlamp();
  onTestFinished(besieged.close);
  const guess = () => besieged.request("POST", "/api/session", { body: { token: "wrong" }, token: null });
  const statuses = [];
  for (let attempt = 0; attempt < 25; attempt++) statuses.push((await guess()).status);
  expect([...new Set(statuses)]).toEqual([401, 429]);
  expect((await besieged.request("GET", "/api/clusters")).status).toBe(200);
});

test("with no token configured, operator routes stay closed", async () => {
  const closed = await startFleetlamp({ variables: { FLEETLAMP_ADMIN_TOKEN: "", FLEETLAMP_READ_TOKEN: "" } });
  try {
    const { status, json } = await closed.request("GET", "/api/clusters", { token: "undefined" });
    expect([status, json.error]).toEqual([401, expect.stringContaining("No token is configured")]);
    expect((await closed.request("POST", "/api/session", { body: { token: "" }, token: null })).status).toBe(401);
  } finally {
    await closed.close();
  }
});

test("a refused write does not break the connection for the next request", async () => {
  for (let attempt = 0; attempt < 20; attempt++) {
    const body = { text: "x".repeat(attempt * 20_000) };
    expect((await lamp.request("POST", "/api/incidents", { body, token: null })).status).toBe(401);
  }
});
