import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { listenOnLoopback } from "../../cli/demo/loopback.ts";
import { HOUR, iso, MINUTE } from "../../shared/lib/time.ts";
import { eventually, READ_TOKEN, startFleetlamp } from "../support/fleetlamp.ts";
import { startUpload } from "../support/upload.ts";

let service;
let serviceIsUp = true;
let lamp;

beforeAll(async () => {
  service = await listenOnLoopback(({ url }, response) =>
    response.writeHead(serviceIsUp || url === "/steady" ? 200 : 500).end(),
  );
  lamp = await startFleetlamp({
    config: {
      refresh: "1s",
      staleAfter: "2m",
      tokens: [{ name: "on-call", secret: "on-call-secret-value", scopes: ["read", "incidents"] }],
      webhooks: [{ name: "alerts", type: "alertmanager", secret: "alerts-secret-value" }],
      components: [
        { name: "Shop", targets: [{ http: `${service.url}/steady` }] },
        { name: "Mail" },
        { name: "Search", targets: [{ http: `${service.url}/healthz` }] },
      ],
      maintenance: [
        {
          title: "Upgrade",
          components: ["search"],
          start: "2099-01-09T02:00",
          duration: "2h",
          timeZone: "Australia/Perth",
        },
      ],
    },
  });
  await becomes("shop", "operational");
  await becomes("search", "operational");
});
afterAll(() => Promise.all([lamp?.close(), service.stop()]));

const becomes = (id, status) => eventually(async () => expect(await lamp.statusOf(id)).toBe(status));
const uptimeOf = async (id) =>
  (await lamp.visit("/api/uptime?days=2")).components.find((each) => each.id === id).uptime;
const incident = (more) => ({
  title: "Mail is late",
  body: "We are looking.",
  impact: "major",
  components: ["mail"],
  ...more,
});
const resolve = (id) => lamp.post(`/api/incidents/${id}/updates`, { status: "resolved", body: "Over." });

describe("incidents", () => {
  test("a posted one shows at once on its component and the banner, and is audited under its token's name", async () => {
    const { status, json } = await lamp.request("POST", "/api/incidents", {
      body: incident(),
      token: "on-call-secret-value",
    });
    expect([status, json.updates]).toMatchObject([201, [{ status: "investigating", body: "We are looking." }]]);
    expect(await lamp.visit("/api/status")).toMatchObject({ status: "partial_outage", incidents: [{ id: json.id }] });
    expect((await lamp.get("/api/audit")).items[0]).toMatchObject({
      actor: "on-call",
      method: "POST",
      path: "/api/incidents",
      status: 201,
    });
    await resolve(json.id);
    expect(await lamp.statusOf("mail")).toBe("unknown");
  });

  test("fifty concurrent updates are all kept", async () => {
    const { id } = await lamp.post("/api/incidents", incident());
    const bodies = Array.from({ length: 50 }, (_, index) => `Update ${index}`);
    await Promise.all(bodies.map((body) => lamp.post(`/api/incidents/${id}/updates`, { status: "monitoring", body })));
    const { updates } = await lamp.visit(`/api/incidents/${id}`);
    expect(updates.map(({ body }) => body).sort()).toEqual([...bodies, "We are looking."].sort());
    expect(new Set(updates.map((update) => update.id)).size).toBe(51);
    await resolve(id);
  });

  test("a draft is a 404 to the public until it is published", async () => {
    const { id } = await lamp.post("/api/incidents", incident({ draft: true, impact: "none" }));
    const seen = async () => (await lamp.request("GET", `/api/incidents/${id}`, { token: null })).status;
    expect([await seen(), (await lamp.get(`/api/ops/incidents/${id}`)).draft]).toEqual([404, true]);
    await lamp.call("PATCH", `/api/incidents/${id}`, { draft: false });
    expect(await seen()).toBe(200);
    await resolve(id);
  });

  test("the list pages newest first, without a gap or a repeat", async () => {
    const added = [];
    for (const hours of [300, 302, 301]) {
      const resolvedAt = iso(Date.now() - hours * HOUR);
      added.push((await lamp.post("/api/incidents", incident({ impact: "none", resolvedAt }))).id);
    }
    const all = (await lamp.visit("/api/incidents")).items.map(({ id }) => id);
    const first = await lamp.visit("/api/incidents?limit=2");
    const rest = await lamp.visit(`/api/incidents?cursor=${first.page.nextCursor}`);
    expect([...first.items, ...rest.items].map(({ id }) => id)).toEqual(all);
    expect([all.slice(-3), rest.page]).toEqual([[added[0], added[2], added[1]], { hasMore: false }]);
  });

  test("a note has its author and reaches the postmortem draft, and no visitor", async () => {
    const { id } = await lamp.post("/api/incidents", incident({ impact: "none" }));
    const note = { body: "The queue's disk is full.", internal: true };
    await lamp.call("POST", `/api/incidents/${id}/updates`, note, { token: "on-call-secret-value" });
    expect((await resolve(id)).updates[1]).toMatchObject({ ...note, author: "on-call" });
    expect(await lamp.get(`/api/ops/incidents/${id}/postmortem`)).toContain(`(on-call): ${note.body}`);
    expect(JSON.stringify(await lamp.visit(`/api/incidents/${id}`))).not.toMatch(/disk|on-call|version/);
  });

  test("an edit with a stale version gets 409 and changes nothing", async () => {
    const { id, version } = await lamp.post("/api/incidents", incident({ impact: "none" }));
    await resolve(id);
    const answer = await lamp.request("PATCH", `/api/incidents/${id}`, { body: { title: "Late", version } });
    expect([answer.status, answer.json.error_code]).toEqual([409, "edited_meanwhile"]);
    expect((await lamp.visit(`/api/incidents/${id}`)).title).toBe("Mail is late");
  });

  test.each([
    [{ components: ["nope"] }, 'there is no component "nope"'],
    [{ impact: "huge" }, "impact"],
    [{ titel: "Typo" }, "titel"],
    [{ startedAt: iso(Date.now() + HOUR) }, "in the future"],
  ])("%j is refused, by name", async (fault, message) => {
    const { status, json } = await lamp.request("POST", "/api/incidents", { body: incident(fault) });
    expect([status, json.error]).toEqual([400, expect.stringContaining(message)]);
  });

  test("a body that is not JSON, or too large, is refused", async () => {
    const send = async (body, type) =>
      (await lamp.request("POST", "/api/incidents", { body, headers: { "Content-Type": type } })).status;
    expect(await send("{", "application/json")).toBe(400);
    expect(await send(JSON.stringify(incident()), "application/x-www-form-urlencoded")).toBe(415);

    const { upload, answer } = startUpload(`${lamp.url}/api/incidents`, { "Content-Length": 2 ** 21 + 1 });
    upload.write("{");
    expect((await answer).status).toBe(413);
  });

  test("deleting a false automatic incident corrects the uptime", async () => {
    serviceIsUp = false;
    await becomes("search", "major_outage");
    const [{ id }] = (await lamp.visit("/api/status")).incidents;
    serviceIsUp = true;
    await becomes("search", "operational");
    expect(await uptimeOf("search")).toBeLessThan(1);

    expect((await lamp.request("DELETE", `/api/incidents/${id}`, { token: "on-call-secret-value" })).status).toBe(403);
    await lamp.call("DELETE", `/api/incidents/${id}`);
    expect(await uptimeOf("search")).toBe(1);
  });
});

test("an override holds until it expires or is ended, and its reason stays private", async () => {
  const override = (ms) =>
    lamp.call("PUT", "/api/components/mail/override", {
      status: "operational",
      until: iso(Date.now() + ms),
      reason: "A secret",
    });
  expect(await override(HOUR)).toMatchObject({ status: "operational", by: "admin" });
  expect(await lamp.statusOf("mail")).toBe("operational");
  expect(JSON.stringify(await lamp.visit("/api/status"))).not.toContain("A secret");
  expect((await lamp.call("DELETE", "/api/components/mail/override")).status).toBe("unknown");
  await override(3000);
  await becomes("mail", "unknown");
  await expect(override(-1000)).rejects.toThrow("has passed");
});

describe("maintenance", () => {
  test("a window from the config is listed in UTC, and can be changed only there", async () => {
    const [coming] = (await lamp.visit("/api/status")).maintenance;
    expect(coming).toMatchObject({
      status: "scheduled",
      start: "2099-01-08T18:00:00.000Z",
      end: "2099-01-08T20:00:00.000Z",
    });
    expect((await lamp.request("DELETE", `/api/maintenance/${coming.id}`)).status).toBe(409);
  });

  test("an update shows on its own occurrence, and completing that one leaves the next", async () => {
    const start = Date.now() - 10 * MINUTE;
    const body = {
      title: "Nightly",
      body: "As ever.",
      components: ["mail"],
      start: iso(start),
      duration: "1h",
      repeat: "daily",
    };
    const { id } = await lamp.post("/api/maintenance", body);
    const update = (status, text) => lamp.post(`/api/maintenance/${id}/updates`, { status, body: text });
    const shown = async () => (await lamp.visit("/api/status")).maintenance.find(({ title }) => title === "Nightly");

    await update("in_progress", "Halfway.");
    expect(await shown()).toMatchObject({ status: "in_progress", body: "Halfway.\n\nAs ever." });
    expect((await update("completed", "Done.")).next.start).toBe(iso(start + 24 * HOUR));
    expect([await lamp.statusOf("mail"), await shown()]).toMatchObject([
      "unknown",
      { status: "scheduled", body: "As ever." },
    ]);
    await expect(update("completed", "Again.")).rejects.toThrow("this window is scheduled");
    await lamp.call("DELETE", `/api/maintenance/${id}`);
  });

  test("one from the API takes effect, can be shortened, and can be cancelled", async () => {
    const body = { title: "Move", components: ["Mail"], start: iso(Date.now() - 10 * MINUTE), duration: "1h" };
    expect((await lamp.request("POST", "/api/maintenance", { body, token: READ_TOKEN })).status).toBe(403);
    await expect(lamp.post("/api/maintenance", { ...body, duration: "60" })).rejects.toThrow("has no unit");
    const { id, components } = await lamp.post("/api/maintenance", body);
    expect([components, await lamp.statusOf("mail")]).toEqual([["mail"], "under_maintenance"]);
    await lamp.call("PATCH", `/api/maintenance/${id}`, { duration: "5m" });
    expect(await lamp.statusOf("mail")).toBe("unknown");
    await lamp.call("DELETE", `/api/maintenance/${id}`);
    expect((await lamp.get("/api/maintenance")).items.map(({ title }) => title)).toEqual(["Upgrade"]);
  });
});

test("an alert takes down a component whose targets are up, without its text reaching the public", async () => {
  const labels = { alertname: "SecretErrorRate", severity: "critical", fleetlamp_component: "shop" };
  const send = (status) =>
    lamp.call(
      "POST",
      "/hooks/alerts",
      { version: "4", alerts: [{ status, labels }] },
      { token: "alerts-secret-value" },
    );
  await send("firing");
  const report = await lamp.visit("/api/status");
  expect(report).toMatchObject({ status: "major_outage", incidents: [{ title: "Major outage: Shop" }] });
  expect(JSON.stringify(report)).not.toContain("Secret");
  expect((await lamp.get("/api/components/shop")).reason).toBe("The alert SecretErrorRate is firing");
  await send("resolved");
  expect(await lamp.statusOf("shop")).toBe("operational");
});
