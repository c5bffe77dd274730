import { once } from "node:events";
import { request } from "node:http";
import { afterAll, beforeAll, expect, test } from "vitest";
import { application, fluxEvent, makeKustomization } from "../../cli/demo/gitops-objects.ts";
import { deliver, t } from "../support/deployments.ts";
import { eventually } from "../support/fleetlamp.ts";
import { startWithJournalSql } from "../support/journal-sql.ts";

const hook = (name, type, rest = {}) => ({ name, type, secret: `secret-of-${name}`, ...rest });
const argo = hook("argo", "argocd");
const flux = hook("flux", "flux", { cluster: "prod" });
const ci = hook("ci", "generic");
const flooded = hook("flooded", "generic");
const fickle = hook("fickle", "generic");
const alerts = hook("alerts", "alertmanager");

const run = (application, rest = {}) => ({ id: 1, application, phase: "succeeded", ...rest });

let lamp;
beforeAll(async () => {
  const clusters = [{ name: "prod" }, { name: "staging" }];
  lamp = await startWithJournalSql({ config: { clusters, webhooks: [argo, flux, ci, flooded, fickle, alerts] } });
});
afterAll(() => lamp?.close());

const send = (webhook, body) => deliver(lamp.url, webhook, body);
const listed = async (name) => (await lamp.get(`/api/deployments?application=${name}`)).items;
const reportOf = async ({ name }) => (await lamp.get("/api/webhooks")).items.find((item) => item.name === name);
const storedEvents = () => lamp.sql("SELECT event FROM deployment_events");

async function refusal(attempt) {
  const before = await storedEvents();
  const result = await attempt();
  expect(await storedEvents()).toEqual(before);
  return result;
}

test("a delivery without a Content-Type is stored, and its duplicate is acknowledged", async () => {
  const body = application("shop", { syncs: [{ revisions: ["a".repeat(40)], startedAt: t(0), finishedAt: t(9) }] });
  expect(await send(argo, body)).toMatchObject({ status: 200, body: { outcome: "stored" } });
  expect(await send(argo, body)).toMatchObject({ status: 200, body: { outcome: "duplicate" } });
  expect(await send(argo, application("new"))).toMatchObject({ status: 200, body: { outcome: "ignored" } });

  expect(await listed("shop")).toMatchObject([{ phase: "succeeded", durationSeconds: 9 }]);
  expect((await reportOf(argo)).deliveries).toMatchObject([
    { outcome: "ignored" },
    { outcome: "duplicate" },
    { outcome: "stored", summary: "shop aaaaaaa succeeded" },
  ]);
  const written = "SELECT json_array_length(deliveries) AS count FROM webhooks WHERE name = 'argo'";
  await eventually(async () => expect(await lamp.sql(written)).toEqual([{ count: 3 }]));
});

test("a run without times goes through its phases and attempts, and hears what each event changed", async () => {
  const outcomes = [];
  for (const phase of ["running", "running", "paused", "running", "failed", "failed", "running"])
    outcomes.push((await send(ci, run("wiki", { phase }))).body.outcome);
  expect(outcomes).toEqual(["stored", "duplicate", "stored", "stored", "stored", "duplicate", "stored"]);
  expect(await listed("wiki")).toMatchObject([
    { attempt: 2, phase: "running" },
    { attempt: 1, phase: "failed" },
  ]);

  await send(ci, run("wiki", { attempt: 2 }));
  const late = await send(ci, run("wiki", { attempt: 2, phase: "failed" }));
  expect(late.body).toMatchObject({ outcome: "ignored", summary: expect.stringContaining("changed nothing") });
});

test("running an earlier run again is a rollback, though its event is the same as before", async () => {
  for (const [id, revision] of [
    [1, "a"],
    [2, "b"],
    [1, "a"],
  ])
    expect((await send(ci, run("docs", { id, revision }))).body.outcome).toBe("stored");
  expect((await send(ci, run("docs", { revision: "a" }))).body.outcome).toBe("duplicate");
  expect(await listed("docs")).toMatchObject([{ attempt: 2, rollback: true }, { revisions: ["b"] }, { attempt: 1 }]);
});

test("the list finds a cluster that is not in the config, and words in any case", async () => {
  await send(ci, run("kiosk", { cluster: "edge-7", actor: "Release-Bot", message: "100% of tills" }));
  const found = async (query) => (await lamp.get(`/api/deployments?${query}`)).items.map((item) => item.application);
  expect(await found("cluster=edge-7")).toEqual(["kiosk"]);
  expect(await found("q=release-bot+KIOSK+100%25")).toEqual(["kiosk"]);
  expect(await found("q=kiosk+phase")).toEqual([]);
});

test("a refusal that follows a delivery is recorded, however soon after the last one", async () => {
  const refuse = (field) => send(fickle, run("till", { [field]: true }));
  await refuse("first");
  await send(fickle, run("till"));
  await refuse("second");
  expect((await reportOf(fickle)).lastRefusal.error).toContain("second");
});

test("Flux's signature is checked over the bytes as they came", async () => {
  const event = fluxEvent(makeKustomization("apps", {}), {
    reason: "BuildFailed",
    revision: "a",
    at: t(0),
    message: "<é>",
  });
  const asGoWritesIt = `${JSON.stringify(event).replace("<", "\\u003c")}\n`;
  expect((await send(flux, asGoWritesIt)).status).toBe(200);
  expect(await listed("apps")).toMatchObject([{ cluster: "prod", phase: "failed", message: "<é>" }]);
});

test.each([
  ["no secret", "/hooks/ci", {}, /Authorization: Bearer/],
  ["another webhook's secret", "/hooks/ci", { token: argo.secret }, /not this webhook's secret/],
  ["Argo's unexpanded key", "/hooks/argo", { token: "$fleetlamp-token" }, /notifications Secret lacks/],
  ["a bearer token in place of Flux's signature", "/hooks/flux", { token: flux.secret }, /generic-hmac/],
  ["a wrong signature", "/hooks/flux", { headers: { "X-Signature": `sha256=${"0".repeat(64)}` } }, /does not match/],
  ["no secret for alerts", "/hooks/alerts", {}, /Authorization: Bearer/],
])("%s gets 401", async (_, path, options, error) => {
  const response = await refusal(() => lamp.request("POST", path, { body: run("intruder"), token: null, ...options }));
  expect([response.status, response.json.error]).toEqual([401, expect.stringMatching(error)]);
});

test.each([
  [ci, '{"message": "an "unescaped" quote"}', /not valid JSON/],
  [ci, "", /not valid JSON/],
  [ci, run("blog", { phase: "done" }), /^phase: /],
  [argo, { metadata: {} }, /^metadata\.name: /],
  [argo, `{"metadata":{"name":"a","uid":1},"x":${"[".repeat(50_000)}${"]".repeat(50_000)}}`, /^metadata\.uid: /],
  [flux, { involvedObject: { kind: "Kustomization", name: "a" }, severity: "info" }, /^timestamp: /],
  [alerts, {}, /alerts: /],
])("malformed body %# gets 400 with its cause", async (webhook, body, error) => {
  const response = await refusal(() => send(webhook, body));
  expect([response.status, response.body.error]).toEqual([400, expect.stringMatching(error)]);
});

test.each([
  ["of a stated length", { "Content-Length": 64 * 2 ** 20 }],
  ["in chunks", {}],
])("a body over 2 MiB %s gets 413 before it ends", async (_, headers) => {
  const status = await refusal(async () => {
    const options = { method: "POST", headers: { Authorization: `Bearer ${ci.secret}`, ...headers } };
    const upload = request(`${lamp.url}/hooks/ci`, options).on("error", () => {});
    upload.write(Buffer.alloc(2 * 2 ** 20 + 1, " "));
    const [response] = await once(upload, "response");
    upload.destroy();
    return response.statusCode;
  });
  expect(status).toBe(413);
});

test("a body of exactly 2 MiB is taken", async () => {
  expect((await send(ci, JSON.stringify(run("large")).padEnd(2 * 2 ** 20))).status).toBe(200);
});

test("a GET gets 405 and the hint for Argo's template, which operators see too", async () => {
  const { status, headers, json } = await lamp.request("GET", "/hooks/argo", { token: argo.secret });
  expect([status, headers.get("Allow")]).toEqual([405, "POST"]);
  expect(json.error).toContain("`method: POST`");
  expect((await reportOf(argo)).lastRefusal).toMatchObject({ status: 405, error: json.error });
});

test("an unknown webhook gets 404, and the record needs a token", async () => {
  expect((await send(hook("nobody", "generic"), run("blog"))).status).toBe(404);
  for (const path of ["/api/deployments", "/api/deployments/metrics", "/api/webhooks"]) {
    expect((await lamp.request("GET", path, { token: ci.secret })).status).toBe(401);
  }
});

test("a failure of storage gets 503 and leaves nothing behind, so that the retry is stored", async () => {
  // The event's own row is written before this one, so it has to be rolled back.
  await lamp.sql(
    "CREATE TRIGGER broken BEFORE INSERT ON deployment_backlog BEGIN SELECT RAISE(ABORT, 'disk full'); END",
  );
  expect((await refusal(() => send(ci, run("retried")))).status).toBe(503);
  expect((await reportOf(ci)).lastRefusal).toMatchObject({ status: 503 });
  await lamp.sql("DROP TRIGGER broken");
  expect((await send(ci, run("retried"))).body.outcome).toBe("stored");
});

test("a flood of refusals costs the Journal few writes, and blocks no valid sender", async () => {
  await lamp.sql(`
    CREATE TABLE noted (refusal TEXT);
    CREATE TRIGGER noting BEFORE INSERT ON webhooks WHEN NEW.refusal NOTNULL BEGIN
      INSERT INTO noted VALUES (NEW.refusal);
    END`);
  const attempts = Array.from({ length: 100 }, (_, index) => send({ ...flooded, secret: `wrong-${index}` }, "{}"));
  expect(new Set((await Promise.all(attempts)).map(({ status }) => status))).toEqual(new Set([401]));
  expect((await send(flooded, run("patient"))).status).toBe(200);

  expect((await lamp.sql("SELECT * FROM noted")).length).toBeLessThan(10);
  const report = await reportOf(flooded);
  expect(report).toMatchObject({ lastRefusal: { status: 401 }, deliveries: [{ outcome: "stored" }] });
  expect(JSON.stringify(report)).not.toMatch(/wrong-|secret-of/);
});

test("Alertmanager's deliveries are logged like the others", async () => {
  const alert = { status: "firing", labels: {}, startsAt: "2026-06-01T00:00:00Z", fingerprint: "f" };
  expect((await send(alerts, { version: "4", alerts: [alert] })).status).toBe(200);
  expect((await reportOf(alerts)).deliveries).toMatchObject([{ outcome: "ignored" }]);
});
