import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { READ_TOKEN } from "../support/fleetlamp.ts";
import { startWithJournalSql } from "../support/journal-sql.ts";

const ON_CALL = "on-call-secret-value";

let lamp;
beforeAll(async () => {
  const tokens = [{ name: "on-call", secret: ON_CALL, scopes: ["incidents"] }];
  const webhooks = [{ name: "ci", type: "generic", secret: "ci-secret-value" }];
  lamp = await startWithJournalSql({ config: { components: [{ name: "Mail" }], tokens, webhooks } });
});
afterAll(() => lamp?.close());

const incident = (title) => ({ title, body: "We are looking.", impact: "minor", components: ["mail"] });
const post = (title, key, options) =>
  lamp.request("POST", "/api/incidents", { body: incident(title), headers: { "Idempotency-Key": key }, ...options });
const countOf = async (title) =>
  (await lamp.get("/api/ops/incidents")).items.filter((each) => each.title === title).length;
const auditOf = async (title) => (await lamp.get("/api/audit")).items.filter(({ subject }) => subject === title);

describe("Idempotency-Key", () => {
  test("repeats, also those sent at once, get the first answer and store nothing", async () => {
    const answers = [...(await Promise.all([1, 2, 3].map(() => post("Repeated", "a")))), await post("Repeated", "a")];
    expect(new Set(answers.map(({ status, text }) => `${status} ${text}`))).toEqual(
      new Set([`201 ${answers[0].text}`]),
    );
    expect(answers.filter(({ headers }) => headers.has("Idempotent-Replayed"))).toHaveLength(3);
    expect([await countOf("Repeated"), (await auditOf("Repeated")).length]).toEqual([1, 1]);
  });

  test("a write whose answer was never kept is not made again", async () => {
    await lamp.sql(`CREATE TRIGGER lose_answer BEFORE INSERT ON idempotency WHEN new.answer LIKE '%Interrupted%'
      BEGIN SELECT raise(ABORT, 'stopped'); END`);
    const [first, second] = [await post("Interrupted", "b"), await post("Interrupted", "b")];
    expect(second.headers.has("Idempotent-Replayed")).toBe(false);
    expect([second.status, second.json, await countOf("Interrupted")]).toEqual([201, first.json, 1]);
  });

  test("a webhook's repeat gets the first answer, but only with the webhook's secret", async () => {
    const body = { id: "1", application: "web", phase: "succeeded" };
    const send = (token) => lamp.request("POST", "/hooks/ci", { body, token, headers: { "Idempotency-Key": "g" } });
    const [first, second] = [await send("ci-secret-value"), await send("ci-secret-value")];
    expect([first.status, second.text, second.headers.get("Idempotent-Replayed")]).toEqual([200, first.text, "true"]);
    expect((await send("wrong")).status).toBe(401);
  });

  test("a key belongs to its caller, and lasts a day", async () => {
    await post("Shared key", "c");
    await post("Shared key", "c", { token: ON_CALL });
    await lamp.sql("UPDATE idempotency SET expires = expires - 86400000");
    await post("Shared key", "c");
    expect(await countOf("Shared key")).toBe(3);
  });

  test("a refused request may be corrected under its key, and a stored one may not be changed", async () => {
    expect([(await post("", "d")).status, (await post("Corrected", "d")).status]).toEqual([400, 201]);
    expect(await post("Changed", "d")).toMatchObject({ status: 422, json: { error_code: "idempotency_key_reused" } });
    expect(await countOf("Changed")).toBe(0);
  });
});

test("a released route answers despite unknown parameters, and names them", async () => {
  const ignored = async (path) => {
    const { status, headers } = await lamp.request("GET", path);
    return [status, headers.get("Fleetlamp-Ignored")];
  };
  expect(await ignored("/api/deployments?limit=1&clutser=eu&a%0Ab=1")).toEqual([200, "clutser, a%0Ab"]);
  expect(await ignored("/api/status?x=1")).toEqual([200, "x"]);
  expect(await ignored("/api/deployments?limit=1")).toEqual([200, null]);
});

test("a new route refuses an unknown parameter, and names the ones it takes", async () => {
  const { status, json } = await lamp.request("GET", "/api/objectives?moth=2027-01");
  expect([status, json.error]).toEqual([400, expect.stringMatching(/moth.*month/)]);
});

describe("the audit list", () => {
  test("has writes that were refused for their scope or their content, with the reason", async () => {
    await post("Not allowed", "e", { token: READ_TOKEN });
    await lamp.request("POST", "/api/incidents", {
      body: { ...incident("Mistyped"), components: ["mial"] },
    });
    expect([...(await auditOf("Not allowed")), ...(await auditOf("Mistyped"))]).toMatchObject([
      { actor: "read", outcome: "refused", status: 403, error: expect.stringContaining("lacks the scope") },
      { actor: "admin", outcome: "refused", status: 400, error: expect.stringContaining("mial") },
    ]);
  });

  test("does not call a write done when its outcome was never learnt", async () => {
    await lamp.sql(`CREATE TRIGGER lose_outcome BEFORE UPDATE ON audit WHEN old.subject = 'Lost'
      BEGIN SELECT raise(ABORT, 'stopped'); END`);
    await post("Lost", "f");
    expect(await auditOf("Lost")).toMatchObject([{ status: 0, outcome: "unknown" }]);
  });

  test("names the cluster in a Paralus manifest", async () => {
    await lamp.request("POST", "/api/paralus/projects/shop/clusters", { body: "metadata:\n  name: edge-7\n" });
    expect(await auditOf("edge-7")).toHaveLength(1);
  });
});
