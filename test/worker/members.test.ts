import { readdirSync } from "node:fs";
import pLimit from "p-limit";
import { afterAll, beforeAll, expect, test } from "vitest";
import { ADMIN_TOKEN, startFleetlamp } from "../support/fleetlamp.ts";
import { fillPath, workerRoutes } from "../support/routes.ts";

const WALL = "token-of-the-wall-display";
const HOOK = "secret-of-a-webhook";

/** All that may succeed for a visitor. A route or a page that is added later is tried without being listed. */
const OPEN = /^\/(ops|auth|hooks|agent|_astro|favicon\.svg|healthz|unsubscribe|api\/session)(\/|$)/;

let lamp;
let requests;
beforeAll(async () => {
  const routes = await workerRoutes();
  lamp = await startFleetlamp({
    config: {
      visibility: "members",
      title: "Hush title",
      description: "Hush description",
      components: [{ id: "mail", name: "Hush mail" }],
      tokens: [{ name: "wall", secret: WALL, scopes: ["status"] }],
      webhooks: [{ name: "ci", type: "generic", secret: HOOK }],
    },
  });
  const { id } = await lamp.post("/api/incidents", {
    title: "Hush",
    body: "Hush",
    impact: "minor",
    components: ["mail"],
  });
  const files = readdirSync("dist/site", { recursive: true }).filter((file) => file.includes("."));
  const all = [
    ...routes.flatMap(({ method, path }) =>
      [id, "mail", "mail.svg", "mail.json"].map((value) => `${method.replace("ALL", "GET")} ${fillPath(path, value)}`),
    ),
    ...files.flatMap((file) => [`GET /${file}`, `GET /${file.replace(/(index)?\.html$/, "")}`]),
    ...["/ops/none", "/ops/%2e%2e%2fapi/status", "//api/status", "/api/%73tatus", "/_astro/none", "/auth/none"].map(
      (path) => `GET ${path}`,
    ),
    "HEAD /",
    "OPTIONS /api/status",
  ];
  requests = [...new Set(all)].map((each) => each.split(" "));
});
afterAll(() => lamp?.close());

test("no route or static file tells a visitor anything, also after a member has had it rendered", async () => {
  const shown = [];
  await pLimit(8).map(requests, async ([method, path]) => {
    const member = method === "GET" ? await lamp.request(method, path, { token: WALL }) : undefined;
    if (member && /hush|operational/i.test(member.text) && !path.startsWith("/_astro/")) {
      shown.push(path);
      expect([path, member.headers.get("Cache-Control")]).toEqual([path, "private, no-store"]);
      expect([path, member.headers.get("Access-Control-Allow-Origin")]).toEqual([path, null]);
    }
    for (const Accept of ["text/html", "*/*"]) {
      const headers = { Accept, "If-None-Match": member?.headers.get("ETag") ?? '"none"' };
      const answer = await lamp.request(method, path, { token: null, headers });
      expect(answer.text, path).not.toMatch(/\bhush\b/i);
      if (OPEN.test(path)) continue;
      const status = method === "GET" && Accept === "text/html" ? 302 : 401;
      expect([method, path, answer.status, answer.headers.get("ETag")]).toEqual([method, path, status, null]);
      expect(answer.headers.get("Cache-Control"), path).toContain("no-store");
    }
  });
  expect(shown).toEqual(
    expect.arrayContaining(["/", "/feed.atom", "/badge/mail.svg", "/api/v2/summary.json", "/ops/none"]),
  );
});

test("a browser is sent to sign in, and its cookie then opens the page from a link on another site", async () => {
  const { headers } = await lamp.request("GET", "/history?page=1", { token: null, headers: { Accept: "text/html" } });
  expect(headers.get("Location")).toBe("/ops/sign-in?next=%2Fhistory%3Fpage%3D1");
  const cookie = (await lamp.request("POST", "/api/session", { body: { token: WALL }, token: null })).headers.get(
    "Set-Cookie",
  );
  expect(cookie).toContain("SameSite=Lax");
  const page = await lamp.request("GET", "/", { token: null, headers: { Cookie: cookie.split(";")[0] } });
  expect(page.text).toContain("Hush title");
});

test("a cookie still writes only from this origin, and the refusal is audited", async () => {
  const { headers } = await lamp.request("POST", "/api/session", { body: { token: ADMIN_TOKEN }, token: null });
  const from = { Cookie: headers.get("Set-Cookie").split(";")[0], "Sec-Fetch-Site": "same-site" };
  expect((await lamp.request("POST", "/api/maintenance", { token: null, headers: from, body: {} })).status).toBe(403);
  expect((await lamp.get("/api/audit")).items.filter(({ status }) => status === 403)).toMatchObject([
    { actor: "admin" },
  ]);
});

test("the scope status opens the page and nothing else, and webhooks and the health check need no member", async () => {
  const statusOf = async (...args) => (await lamp.request(...args)).status;
  const event = { id: "run-1", application: "shop", phase: "succeeded" };
  expect([
    await statusOf("GET", "/api/status", { token: WALL }),
    await statusOf("GET", "/api/components", { token: WALL }),
    await statusOf("GET", "/api/status", { token: HOOK }),
    await statusOf("POST", "/hooks/ci", { token: HOOK, body: event }),
    await statusOf("GET", "/healthz", { token: null }),
  ]).toEqual([200, 403, 401, 200, 200]);
});
