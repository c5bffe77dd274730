import { createHash } from "node:crypto";
import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { afterAll, beforeAll, expect, test } from "vitest";
import { listenOnLoopback } from "../../cli/demo/loopback.ts";
import { LANGUAGE_CODES } from "../../shared/languages/languages.ts";
import { backupLines } from "../../shared/lib/backup-format.ts";
import { sumBy } from "../../shared/lib/collections.ts";
import { DAY, HOUR, iso, MINUTE, SECOND } from "../../shared/lib/time.ts";
import { startOfHour } from "../../shared/status/response-times.ts";
import { eventually, startFleetlamp } from "../support/fleetlamp.ts";

const AREAS = [
  "Shop",
  "Payments",
  "Identity",
  "Search",
  "Messaging",
  "Media",
  "Billing",
  "Reports",
  "Partners",
  "Edge",
];
const PARTS = ["API", "website", "workers", "database", "webhooks"];
const COMPONENTS = AREAS.flatMap((group) =>
  PARTS.map((part) => ({
    id: `${group}-${part}`.toLowerCase(),
    name: `${group} ${part}`,
    group,
    description: `The ${part} behind ${group}, in every region`,
    showLatency: true,
  })),
);

/** Ninety days for each component, of which nine are bad in a way of their own. */
function* history(now) {
  const outage = fc.record({
    day: fc.integer({ min: 1, max: 88 }),
    seconds: fc.integer({ min: 30, max: 20_000 }),
    status: fc.constantFrom("degraded_performance", "partial_outage", "major_outage"),
  });
  const nine = fc.uniqueArray(outage, { minLength: 9, maxLength: 9, selector: ({ day }) => day });
  const outages = fc.sample(nine, { numRuns: COMPONENTS.length, seed: 1, unbiased: true });
  for (const [index, { id: component }] of COMPONENTS.entries()) {
    yield { table: "history", row: { component, status: "operational", start: now - 91 * DAY, end: now } };
    const times = fc.sample(fc.integer({ min: 40, max: 900 }), { numRuns: 24, seed: index, unbiased: true });
    for (const [hoursAgo, ms] of times.entries()) {
      const row = { component, target: site.url, hour: startOfHour(now) - hoursAgo * HOUR };
      yield { table: "response_times", row: { ...row, count: 1, totalMs: ms, maxMs: ms } };
    }
    for (const { day, seconds, status } of outages[index]) {
      const start = now - day * DAY;
      yield { table: "history", row: { component, status, start, end: start + seconds * SECOND } };
    }
  }
}

let site;
let lamp;
const visit = (path, headers) => lamp.request("GET", path, { token: null, headers });
const post = (title, rest) =>
  lamp.post("/api/incidents", { title, body: "We are **on it**.", impact: "minor", ...rest });
const hashOf = (text) => `'sha256-${createHash("sha256").update(text).digest("base64")}'`;

beforeAll(async () => {
  site = await listenOnLoopback((_, response) => response.end());
  lamp = await startFleetlamp({
    config: {
      title: "Acme <status>",
      accent: "#0b7285",
      logo: "https://cdn.example.com/logo.svg",
      notice: "We have moved.",
      links: [{ title: "Support", url: "https://help.example.com" }],
      timeZone: "Asia/Tokyo",
      languages: LANGUAGE_CODES,
      translations: { de: { "home.systems": "Dienste <b>" } },
      components: [
        ...COMPONENTS.map((each) => ({ ...each, targets: [{ http: site.url }] })),
        { name: "Secret ledger", public: false },
      ],
    },
  });
  const now = Date.now();
  await lamp.post("/api/import", [...backupLines(history(now))].join(""));
  for (const [index, { id, name }] of COMPONENTS.slice(0, 30).entries()) {
    const start = now - (index * 3 + 1) * DAY;
    await post(`Errors from ${name}`, {
      components: [id],
      startedAt: iso(start),
      resolvedAt: iso(start + 20 * MINUTE),
    });
  }
});
afterAll(() => Promise.all([lamp?.close(), site.stop()]));

test.for(LANGUAGE_CODES)(
  "in %s, with 50 components, their response times and 90 days, / and all that it loads weigh at most 30 kB gzipped, 5 kB of it script",
  async (language, { annotate }) => {
    await eventually(async () => expect((await visit("/")).text).toContain("Errors from Media webhooks"));
    const { text } = await visit(`/?lang=${language}`);
    expect(text).toContain(`<html lang="${language}"`);
    expect(text.match(/<svg viewBox="0 -1 90 2"/g)).toHaveLength(50);
    expect(text.match(/class="latency"/g)).toHaveLength(50);
    expect(text.match(/%[^<\n]*<\/title>/g).length).toBeGreaterThan(800);

    const files = new Map([["/", text]]);
    for (const source of files.values()) {
      for (const [, name] of source.matchAll(/["(](?:\/_astro|\.)\/([^")]+)/g)) {
        if (!files.has(name)) files.set(name, await lamp.visit(`/_astro/${name}`));
      }
    }
    const weight = (ending) => sumBy(files, ([name, source]) => (name.endsWith(ending) ? gzipSync(source).length : 0));
    await annotate(`${weight("")} bytes, ${weight(".js")} of script`);
    expect(weight(".css")).toBeGreaterThan(0);
    expect(weight(".js")).toBeGreaterThan(0);
    expect(weight(".js")).toBeLessThanOrEqual(5000);
    expect(weight("")).toBeLessThanOrEqual(30_000);
  },
);

test.each([
  ["/", "", "en"],
  ["/", "de-AT,de;q=0.9,en;q=0.8", "de"],
  ["/", "en;q=0.3, it, JA;q=0.7", "ja"],
  ["/", "de;q=0, it, *", "en"],
  ["/", ";;,q=", "en"],
  ["/?lang=fr", "de", "fr"],
  ["/?lang=constructor", "de", "de"],
  ["/nothing", "zh-TW", "zh"],
])("%s, for a browser that accepts %j, is in %s", async (path, accepted, language) => {
  const { text, headers } = await visit(path, { "Accept-Language": accepted });
  expect(text).toContain(`<html lang="${language}"`);
  expect(headers.get("Content-Language")).toBe(language);
  expect(headers.get("Vary")).toContain("Accept-Language");
});

test("the config's wording is shown as text", async () => {
  expect((await visit("/?lang=de")).text).toContain("<h2>Dienste &lt;b></h2>");
});

test.each([
  ["de", "Juni 2026"],
  ["fr", "juin 2026"],
  ["es", "jun 2026"],
  ["pt", "de jun. de 2026"],
  ["ja", "2026年6月2日"],
  ["zh", "2026年6月2日"],
])("workerd writes dates in %s", async (language, date) => {
  const { id } = await post("Dated", { startedAt: "2026-06-01T20:00:00Z", resolvedAt: "2026-06-01T21:00:00Z" });
  expect(await eventually(() => lamp.visit(`/incidents/${id}?lang=${language}`))).toContain(date);
});

test("the look comes from the config, and the policy allows exactly that", async () => {
  const { text, headers } = await visit("/");
  for (const part of ["Acme &lt;status>", "We have moved.", 'src="https://cdn.example.com/logo.svg"', ">Support</a>"]) {
    expect(text).toContain(part);
  }
  expect(text).toContain("<style>:root{--brand:#0b7285}</style>");
  expect(headers.get("Content-Security-Policy").split("; ")).toEqual([
    "default-src 'none'",
    "script-src 'self'",
    `style-src 'self' ${hashOf(":root{--brand:#0b7285}")}`,
    "img-src 'self' data: https://cdn.example.com",
    "connect-src 'self'",
    "form-action 'self'",
    "base-uri 'none'",
    "frame-ancestors 'none'",
  ]);
});

test("an incident is complete in the first response, in the page's zone, without its private component", async () => {
  const times = { startedAt: "2026-06-01T20:00:00Z", resolvedAt: "2026-06-01T21:30:00Z" };
  const { id } = await post("Slow payments", { components: ["payments-api", "secret-ledger"], ...times });
  const text = await eventually(() => lamp.visit(`/incidents/${id}`));
  for (const part of ["<h1>Slow payments</h1>", "<strong>on it</strong>", "Payments API", "1 h 30 min"]) {
    expect(text).toContain(part);
  }
  expect(text).toMatch(/2 Jun 2026, 0?5:00 GMT\+9/);
  expect(text).not.toMatch(/ledger/i);
});

test("a browser that holds an old page gets the new one", async () => {
  const condition = { "If-None-Match": (await visit("/history")).headers.get("ETag") };
  await post("Something new");
  await eventually(async () => expect((await visit("/history", condition)).text).toContain("Something new"));
});

test("a draft, an unknown address and a page past the end are all the same 404 page", async () => {
  const { id } = await post("Not yet public", { draft: true });
  for (const path of [`/incidents/${id}`, "/incidents/%E0", "/nope", "/ops/nope", "/history?page=9", "/index.html"]) {
    const { status, text } = await visit(path);
    expect([path, status]).toEqual([path, 404]);
    expect(text).toContain("<h1>Page not found</h1>");
    expect(text).not.toContain("Not yet public");
  }
});

test.each(["/ops", "/ops/", "/ops/incidents?id=1", "/ops/audit/"])("%s is a shell with no data in it", async (path) => {
  const { status, text, headers } = await visit(path);
  expect(status).toBe(200);
  expect(text).toContain("<astro-island");
  expect(text).not.toMatch(/Acme|Payments/);
  expect(headers.get("Content-Security-Policy")).toContain(hashOf(/<script>(.*?)<\/script>/s.exec(text)[1]));
  expect(headers.get("Content-Security-Policy")).not.toContain("unsafe");
});

test("built files are cached for good", async () => {
  const [path] = /\/_astro\/[^"]+/.exec((await visit("/")).text);
  expect((await visit(path)).headers.get("Cache-Control")).toContain("immutable");
});
