import { describe, expect, onTestFinished, test } from "vitest";
import { parse } from "yaml";
import { readStatuspage } from "../../../cli/statuspage/api.ts";
import { matchComponents, missingComponentsYaml } from "../../../cli/statuspage/components.ts";
import { SourceComponent, SourceIncident, SourceSubscriber } from "../../../cli/statuspage/model.ts";
import { planImport } from "../../../cli/statuspage/plan.ts";
import { resolveConfig } from "../../../shared/config/config.ts";
import { DAY, HOUR, iso } from "../../../shared/lib/time.ts";
import { startStatuspage, statuspageComponent, statuspageIncident } from "../../support/statuspage.ts";

const NOW = Date.parse("2027-03-10T12:00:00Z");
const T = NOW - 10 * DAY;
const hour = (count) => T + count * HOUR;
const API = { id: "api", name: "API", public: true };

function plan({ incidents = [], subscribers = [], components = [statuspageComponent("c1", "API")] }, locals = [API]) {
  const page = {
    groups: [],
    components: SourceComponent.array().parse(components),
    incidents: SourceIncident.array().parse(incidents),
    subscribers: SourceSubscriber.array().parse(subscribers),
  };
  return planImport(page, { components: locals, retention: 400 * DAY }, NOW);
}

const failures = (...incidents) =>
  plan({ incidents })
    .rows.filter(({ table, row }) => table === "history" && row.status !== "operational")
    .map(({ row }) => [row.status, (row.start - T) / HOUR, (row.end - T) / HOUR]);

const DOWN = { c1: "major_outage" };
const UP = { c1: "operational" };
const outage = (id, from, to, more) =>
  statuspageIncident(
    id,
    [
      [hour(from), "investigating", DOWN],
      [hour(to), "resolved", UP],
    ],
    more,
  );

describe("a component's history", () => {
  test("follows the status that each update set, not the incident's impact", () => {
    const steps = [
      [hour(0), "investigating", { c1: "partial_outage" }],
      [hour(1), "identified", DOWN],
      [hour(2), "identified"],
      [hour(3), "monitoring", UP],
      [hour(9), "resolved", UP],
    ];
    expect(failures(statuspageIncident("a", steps))).toEqual([
      ["partial_outage", 0, 1],
      ["major_outage", 1, 3],
    ]);
  });

  test("recovers with the last incident, if no update says so", () => {
    const long = statuspageIncident("a", [
      [hour(0), "investigating", DOWN],
      [hour(5), "resolved"],
    ]);
    const short = statuspageIncident("b", [
      [hour(1), "investigating", DOWN],
      [hour(2), "resolved", DOWN],
    ]);
    expect(failures(long, short)).toEqual([["major_outage", 0, 5]]);
  });

  test("keeps an outage that begins just as another ends", () => {
    expect(failures(outage("b", 1, 2), outage("a", 0, 1))).toEqual([["major_outage", 0, 2]]);
  });

  test("leaves an outage that still lasts to its incident", () => {
    const { rows, incidents } = plan({ incidents: [statuspageIncident("a", [[T, "investigating", DOWN]])] });
    expect(rows.map(({ row }) => [row.status, row.end])).toEqual([["operational", T]]);
    expect(incidents[0].overridden).toEqual([{ component: "api", start: iso(T), end: iso(T) }]);
  });
});

describe("an incident", () => {
  const imported = (incident) => plan({ incidents: [incident] }).incidents[0];

  test("has a published postmortem as an update, and an unpublished one as an internal note", () => {
    const draft = imported(outage("a", 0, 1, { postmortem_body: "Secret." }));
    expect([draft.status, draft.notes[0].text]).toEqual(["resolved", "Secret."]);
    expect(JSON.stringify(draft.updates)).not.toContain("Secret");
    expect(
      imported(outage("a", 0, 1, { postmortem_body: "Why.", postmortem_published_at: iso(hour(50)) })),
    ).toMatchObject({
      resolvedAt: iso(hour(1)),
      updates: [{ status: "postmortem", text: "Why.", at: iso(hour(50)) }, {}, {}],
    });
  });

  test("that Statuspage calls resolved is resolved, though no update says so", () => {
    const steps = [
      [T, "investigating", DOWN],
      [hour(50), "postmortem"],
    ];
    expect(imported(statuspageIncident("a", steps, { resolved_at: iso(hour(2)) })).resolvedAt).toBe(iso(hour(2)));
  });

  test("from before retention is left, with the setting that would bring it", () => {
    const { incidents, omitted } = plan({ incidents: [outage("a", -24_000, -23_999)] });
    expect([incidents, omitted[0].reason]).toEqual([[], expect.stringContaining("retention: 1460d")]);
  });
});

test("components that share a name match by group, and the YAML for the rest matches them next time", () => {
  const components = SourceComponent.array().parse([
    statuspageComponent("eu", "Europe", { group: true }),
    statuspageComponent("us", "US", { group: true }),
    statuspageComponent("c1", "API", { group_id: "eu" }),
    statuspageComponent("c2", "API", { group_id: "us" }),
    statuspageComponent("c3", "no: $" + "{HOME} #1", { description: "Two\nlines" }),
  ]);
  const locals = [{ ...API, group: "US" }];
  const matches = matchComponents({ components, groups: [] }, locals);
  expect([...matches.values()].map(({ id }) => id)).toEqual(["europe-api", "api", "no-home-1"]);

  const added = resolveConfig(parse(missingComponentsYaml(matches)), () => undefined).components;
  expect(added[1].name).toBe(components[4].name);
  const again = matchComponents({ components, groups: [] }, [...locals, ...added]);
  expect([...again.values()].map(({ local }) => local.id)).toEqual(["europe-api", "api", "no-home-1"]);
});

test("a subscriber never comes with more than they chose, or with less for want of a component", () => {
  const components = ["API", "Web", "Mail"].map((name, index) => statuspageComponent(`c${index + 1}`, name));
  const choices = { all: ["c1", "c2", "c3"], one: ["c1"], some: ["c1", "c2"], gone: ["c9"] };
  const subscribers = Object.entries(choices).map(([id, ids]) => ({ id, email: `${id}@example.com`, components: ids }));
  const result = plan({ components, subscribers });
  expect(result.subscribers).toMatchObject([
    { id: "all", components: [] },
    { id: "one", components: ["api"] },
  ]);
  expect(result.omitted.map(({ id }) => id)).toEqual(["some", "gone"]);
});

describe("reading Statuspage", () => {
  async function start(page = {}) {
    const fake = await startStatuspage(page);
    onTestFinished(fake.close);
    return fake;
  }

  test("says which of the key and the page is wrong", async () => {
    const { access } = await start();
    await expect(readStatuspage({ ...access, key: "wrong" })).rejects.toThrow("STATUSPAGE_API_KEY");
    await expect(readStatuspage({ ...access, page: "acme" })).rejects.toThrow('no page "acme"');
  });

  test("waits out the rate limit, and leaves only the item that it cannot read", async () => {
    const fake = await start({ incidents: [outage("a", 0, 1), outage("b", 2, 3, { created_at: "yesterday" })] });
    fake.intercept = (list, response) => list === "incidents" && fake.clock < 60_000 && response.writeHead(429).end();
    expect(await readStatuspage(fake.access)).toMatchObject({ incidents: [{ id: "a" }], unreadable: [{ id: "b" }] });
  });

  test("does not take an answer that is cut short for the end of a list", async () => {
    const fake = await start();
    fake.intercept = (list, response) =>
      list === "subscribers" && response.writeHead(200).write("[", () => response.destroy());
    await expect(readStatuspage(fake.access)).rejects.toThrow(
      /failed while reading subscribers.*Run the command again/,
    );
  });
});
