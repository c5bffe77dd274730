import fc from "fast-check";
import { Webhook } from "standardwebhooks";
import { describe, expect, test } from "vitest";
import { toRequest } from "../../../shared/channels/registry.ts";
import { webhookHeaders } from "../../../shared/channels/webhook.ts";
import { abridge } from "../../../shared/notifications/events/incident.ts";
import { toMessage } from "../../../shared/notifications/notice.ts";
import { incident, maintenance, PAGE } from "../../support/outputs.ts";

const AT = Date.parse("2027-01-09T10:30Z");
const updated = {
  type: "incident.updated",
  incident: incident(),
  news: incident().updates[0].body,
  componentNames: ["Shop"],
};
const request = (type, notice, more = {}, page = PAGE) =>
  toRequest(
    { type, url: "https://chat.example/hook", ...more },
    {
      id: "msg_1",
      at: AT,
      now: Date.now(),
      notice,
      message: toMessage(notice, page),
      sender: { ...page, version: "1.2.3" },
    },
  );
const payload = (...args) => JSON.parse(request(...args).body);

const saying = (text) => ({
  ...updated,
  incident: incident({ title: text }),
  news: text,
  componentNames: [text],
  reasons: [text],
});
const longText = fc
  .tuple(fc.array(fc.constantFrom(..."&<*\\a 🙂"), { minLength: 1 }), fc.integer({ min: 1, max: 1500 }))
  .map(([chars, times]) => `x${chars.join("").repeat(times)}`);
const seeded = { seed: 6, numRuns: 40 };

describe("Slack", () => {
  const texts = ({ blocks }) => blocks.flatMap((block) => block.elements ?? block.text).map(({ text }) => text);

  test("an update says what, where and since when", () => {
    expect(payload("slack", updated).text).toBe("Monitoring: Payments fail");
    expect(texts(payload("slack", updated))).toEqual([
      "Monitoring: Payments fail",
      "A fix is out.",
      "Affects: Shop",
      "Impact: Major",
      "Began: 2027-01-09 11:00 Europe/Berlin",
      "<https://status.example.com/incidents/i1|Details>",
    ]);
  });

  test.each([
    [
      { type: "maintenance.scheduled", maintenance: maintenance(), componentNames: [] },
      "Maintenance scheduled: Upgrade",
    ],
    [{ type: "cluster.unobserved", cluster: "eu" }, "Cannot observe cluster eu"],
    [{ type: "cluster.observed", cluster: "eu" }, "Observing cluster eu again"],
    [{ ...updated, draft: true }, "[Draft] Monitoring: Payments fail"],
  ])("$type has a headline and no empty block", (notice, headline) => {
    const message = payload("slack", notice, {}, { ...PAGE, url: undefined });
    expect(message.text).toBe(headline);
    expect(JSON.stringify(message)).not.toMatch(/""|\[\]|undefined/);
  });

  test("outside text mentions nobody and disguises no link", () => {
    const { body } = request("slack", saying("<!channel> <@U1> <x.example|bank>"));
    expect(body.match(/<[^>]*>/g)).toEqual(["<https://status.example.com/incidents/i1|Details>"]);
    expect(body).toContain("&lt;!channel&gt;");
  });

  test("long text is cut to Slack's limits, between entities", () => {
    fc.assert(
      fc.property(longText, (text) => {
        const [header, ...rest] = texts(payload("slack", saying(text)));
        expect(header.length).toBeLessThanOrEqual(150);
        for (const part of [header, ...rest]) {
          expect(part.length).toBeLessThanOrEqual(3000);
          expect(part).not.toMatch(/&(?!amp;|lt;|gt;)|\p{Cs}/u);
        }
      }),
      seeded,
    );
  });
});

describe("Discord", () => {
  test("waits for the message to be saved, and keeps the URL's own query", () => {
    expect(request("discord", updated, { url: "https://chat.example/h?thread_id=1" }).url).toBe(
      "https://chat.example/h?thread_id=1&wait=true",
    );
  });

  test("the user agent has the form that Discord asks for", () => {
    expect(request("discord", updated).headers["user-agent"]).toBe("DiscordBot (https://status.example.com, 1.2.3)");
  });

  test("outside text mentions nobody and is not markup, but an address still works", () => {
    const message = payload("discord", saying("@everyone [a](https://b.example/c_d) ||e||"));
    expect(message.allowed_mentions).toEqual({ parse: [] });
    expect(message.embeds[0].fields[0].value).toBe("\\@everyone \\[a\\](https://b.example/c_d) \\|\\|e\\|\\|");
  });

  test("a draft links to the operator pages", () => {
    expect(payload("discord", { ...updated, draft: true }).embeds[0].url).toBe(
      "https://status.example.com/ops/incidents?id=i1",
    );
  });

  test("long text is cut to Discord's limits", () => {
    fc.assert(
      fc.property(longText, (text) => {
        const [{ title, description, fields }] = payload("discord", saying(text)).embeds;
        expect(title.length).toBeLessThanOrEqual(256);
        for (const { value } of fields) expect(value.length).toBeLessThanOrEqual(1024);
        const all = [title, description, ...fields.flatMap(({ name, value }) => [name, value])];
        expect(all.join("").length).toBeLessThanOrEqual(6000);
      }),
      seeded,
    );
  });
});

describe("Teams", () => {
  const cardOf = (notice) => payload("teams", notice).attachments[0].content;

  test("an update is an Adaptive Card with a link", () => {
    expect(payload("teams", updated)).toMatchObject({
      type: "message",
      attachments: [{ contentType: "application/vnd.microsoft.card.adaptive", content: { type: "AdaptiveCard" } }],
    });
    const { body, actions } = cardOf(updated);
    expect(body.map(({ inlines }) => inlines.map(({ text }) => text).join(""))).toEqual([
      "Monitoring: Payments fail",
      "A fix is out.",
      "Affects: Shop",
      "Impact: Major",
      "Began: 2027-01-09 11:00 Europe/Berlin",
    ]);
    expect(actions).toEqual([
      { type: "Action.OpenUrl", title: "Details", url: "https://status.example.com/incidents/i1" },
    ]);
  });

  test("outside text is only in elements that Teams does not read as Markdown", () => {
    const { body } = cardOf(saying("[bank](https://x.example) <at>all</at>"));
    expect(new Set(body.flatMap(({ inlines }) => inlines.map(({ type }) => type)))).toEqual(new Set(["TextRun"]));
  });

  test("the longest message is within Teams's limit", () => {
    expect(Buffer.byteLength(request("teams", saying("決".repeat(20_000))).body)).toBeLessThan(28_000);
  });
});

describe("PagerDuty", () => {
  const event = (notice) => payload("pagerduty", notice, { key: "routing" });

  test("an open incident triggers an alert, and its end resolves the same one", () => {
    expect(event(updated)).toMatchObject({
      routing_key: "routing",
      dedup_key: "fleetlamp/incident/i1",
      event_action: "trigger",
      payload: { summary: "Monitoring: Payments fail", source: "status.example.com", severity: "error" },
      links: [{ href: "https://status.example.com/incidents/i1" }],
    });
    const resolved = incident({ status: "resolved", resolvedAt: "2027-01-09T11:00:00.000Z" });
    expect(event({ ...updated, type: "incident.resolved", incident: resolved })).toEqual({
      routing_key: "routing",
      dedup_key: "fleetlamp/incident/i1",
      event_action: "resolve",
    });
  });

  test("the summary and the key are cut to PagerDuty's limits", () => {
    expect(event(saying("x".repeat(5000))).payload.summary.length).toBeLessThanOrEqual(1024);
    const keys = ["a", "b"].map(
      (end) => event({ type: "cluster.unobserved", cluster: "x".repeat(252) + end }).dedup_key,
    );
    expect(keys[0].length).toBeLessThanOrEqual(255);
    expect(keys[0]).not.toBe(keys[1]);
  });
});

describe("Standard Webhooks", () => {
  const secretOf = (byte) => `whsec_${Buffer.alloc(32, byte).toString("base64")}`;

  test("a known message has its known signature", () => {
    expect(webhookHeaders("evt_1", '{"type":"incident.opened"}', secretOf(1), 1_700_000_000_999)).toEqual({
      "webhook-id": "evt_1",
      "webhook-timestamp": "1700000000",
      "webhook-signature": "v1,fHZeVMGfmMH3w3wTGxRSghiUwt3icFiqwtVBwFY56/k=",
    });
  });

  test("the reference verifier accepts either secret of a rotation, and no other", () => {
    const notice = saying("決済 🙂");
    const { body, headers } = request("webhook", notice, { secret: `${secretOf(1)} ${secretOf(2)}` });
    for (const byte of [1, 2]) {
      expect(new Webhook(secretOf(byte)).verify(body, headers)).toMatchObject({
        type: "incident.updated",
        timestamp: "2027-01-09T10:30:00.000Z",
        data: { incident: notice.incident, url: "https://status.example.com/incidents/i1" },
      });
    }
    expect(() => new Webhook(secretOf(3)).verify(body, headers)).toThrow();
  });

  test("a secret that is not base64 signs as its own bytes", () => {
    const { body, headers } = request("webhook", updated, { secret: "not base64!" });
    expect(new Webhook("not base64!", { format: "raw" }).verify(body, headers)).toHaveProperty("type");
  });

  test("without a secret, a message has its id and no signature", () => {
    const { headers } = request("webhook", updated);
    expect(headers["webhook-id"]).toBe("msg_1");
    expect(headers).not.toHaveProperty("webhook-signature");
  });

  test("credentials in the URL become basic authentication", () => {
    const { url, headers } = request("webhook", updated, { url: "https://me:p%40ss@chat.example/h" });
    expect([url, headers.authorization]).toEqual(["https://chat.example/h", `Basic ${btoa("me:p@ss")}`]);
  });

  test("a long incident keeps its newest updates", () => {
    const updates = ["c", "b", "a"].map((id) => ({ ...incident().updates[0], id, body: "x".repeat(7000) }));
    expect(abridge({ ...updated, incident: incident({ updates }) }).incident.updates).toEqual(updates.slice(0, 2));
  });
});
