import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { HOUR, iso } from "../../shared/lib/time.ts";
import { formatDuration, formatUptime } from "../../shared/public/views/parts/format.ts";
import { COMPONENTS, isOpen, RecordModel, scopeOf } from "../support/record-model.ts";
import { CLOCK_START, startWithStoppedClock } from "../support/stopped-clock.ts";

// Set FLEETLAMP_RECORD_SEEDS to a larger number to search for longer.
const SEEDS = Array.from({ length: Number(process.env.FLEETLAMP_RECORD_SEEDS ?? 2) }, (_, index) => index + 1);
const ACTIONS = 80;

const config = {
  refresh: "1d",
  staleAfter: "30d",
  components: ["Web", "Mail"].map((name) => ({ name, manual: true })),
  webhooks: [{ name: "alerts", type: "alertmanager", secret: "alerts-secret-value" }],
};
const timeOf = (hour) => (hour === undefined ? undefined : iso(CLOCK_START + hour * HOUR));

/** Does each action twice: to Fleetlamp over HTTP, and to the model. */
class Player {
  model = new RecordModel();
  count = 0;

  constructor(lamp) {
    this.lamp = lamp;
  }

  /** A retry repeats the request with its key, as after a lost answer, and a restart may come in between. */
  async send(path, body, { retry, restart }) {
    const headers = { "Idempotency-Key": `key-${this.count++}` };
    const first = await this.lamp.call("POST", path, body, { headers });
    if (retry && restart) await this.lamp.restartJournal();
    if (retry) expect(await this.lamp.call("POST", path, body, { headers })).toEqual(first);
    return first;
  }

  sendAlert() {
    const labels = { alertname: "Errors", severity: "critical", fleetlamp_component: "web" };
    const alerts = [{ status: this.model.failingSince === undefined ? "resolved" : "firing", labels }];
    return this.lamp.call("POST", "/hooks/alerts", { version: "4", alerts }, { token: "alerts-secret-value" });
  }

  patch({ id, version }, change) {
    return this.lamp.call("PATCH", `/api/incidents/${id}`, { ...change, version });
  }

  async wait({ hours }) {
    for (let hour = 0; hour < hours; hour++) {
      await this.lamp.setClock(CLOCK_START + ++this.model.now * HOUR);
      await this.sendAlert();
      this.model.step();
    }
  }

  async flip() {
    this.model.setFailing(this.model.failingSince === undefined);
    await this.sendAlert();
  }

  async post({ impact, component, hours, ...delivery }) {
    const fields = { title: `Posted ${this.count}`, impact, components: [component] };
    const start = this.model.now - hours + 1;
    const { id } = await this.send("/api/incidents", { ...fields, body: "B", startedAt: timeOf(start) }, delivery);
    Object.assign(this.model.open({ ...fields, start }), { id, texts: ["B"] });
  }

  async update({ status, ...delivery }, incident) {
    if (!incident || (status === "resolved" && !isOpen(incident))) return;
    const body = `This also affects refunds ${this.count}.`;
    await this.send(`/api/incidents/${incident.id}/updates`, { status, body, version: incident.version }, delivery);
    this.model.setStatus(incident, status);
    incident.texts.unshift(body);
  }

  async crossedUpdate({ status }, incident) {
    if (!incident) return;
    const body = { status, body: "Too late.", version: incident.version - 1 };
    const { json } = await this.lamp.request("POST", `/api/incidents/${incident.id}/updates`, { body });
    expect(json.error_code).toBe("edited_meanwhile");
  }

  async note(delivery, incident) {
    if (incident)
      await this.send(`/api/incidents/${incident.id}/updates`, { body: "Secret", internal: true }, delivery);
  }

  async retitle(_, incident) {
    if (!incident) return;
    incident.title = `Retitled ${this.count++}`;
    await this.patch(incident, { title: incident.title });
  }

  async changeImpact({ impact }, incident) {
    if (!incident || impact === scopeOf(incident).impact) return;
    await this.patch(incident, { impact });
    this.model.changeScope(incident, (scope) => ({ ...scope, impact }));
  }

  async toggleMail(_, incident) {
    if (!incident) return;
    const added = scopeOf(incident).components.includes("mail") ? [] : ["mail"];
    const change = (scope) => ({ ...scope, components: [...scope.components.filter((id) => id !== "mail"), ...added] });
    await this.patch(incident, { components: change(scopeOf(incident)).components });
    this.model.changeScope(incident, change);
  }

  async correctTimes({ shift, hours }, incident) {
    if (!incident || isOpen(incident) || incident.spans.length > 1) return;
    const start = Math.min(incident.spans[0].start + shift, this.model.now);
    const end = Math.min(start + hours, this.model.now);
    await this.patch(incident, { startedAt: timeOf(start), resolvedAt: timeOf(end) });
    incident.spans = [{ start, end }];
  }

  async override({ component, isDown, hours }) {
    await this.putOverride(component, isDown ? "partial_outage" : "operational", hours);
  }

  async withdraw({ hours }) {
    if (this.model.failingSince === undefined) return;
    await this.putOverride("web", "operational", hours, true);
    this.model.withdraw();
  }

  putOverride(component, status, hours, withdraw) {
    const until = this.model.now + hours;
    this.model.overrides[component] = { status, until };
    const body = { status, until: timeOf(until), reason: "Secret", withdraw };
    return this.lamp.call("PUT", `/api/components/${component}/override`, body);
  }

  async schedule({ component, shift, hours, daily, ...delivery }) {
    const start = this.model.now + Math.abs(shift);
    const times = { start: timeOf(start), duration: `${hours}h`, repeat: daily ? "daily" : undefined };
    const body = { title: "Upgrade", components: [component], ...times };
    const { id } = await this.send("/api/maintenance", body, delivery);
    this.model.windows.push({ id, body, component, start, hours, daily });
  }

  async saveWindowAgain({ pick }) {
    const window = this.model.windows.at(pick % this.model.windows.length);
    if (window) await this.lamp.call("PATCH", `/api/maintenance/${window.id}`, window.body);
  }

  async cancelWindow() {
    const window = this.model.windows.shift();
    if (window) await this.lamp.call("DELETE", `/api/maintenance/${window.id}?erase=false`);
  }

  restart() {
    return this.lamp.restartJournal();
  }
}

const WEIGHTS = {
  ...{ wait: 9, flip: 4, post: 2, update: 6, crossedUpdate: 1, note: 1, retitle: 1, changeImpact: 2, toggleMail: 2 },
  ...{ correctTimes: 3, override: 2, withdraw: 1, schedule: 1, saveWindowAgain: 1, cancelWindow: 1, restart: 1 },
};

const action = fc.record({
  type: fc.constantFrom(...Object.entries(WEIGHTS).flatMap(([type, weight]) => Array(weight).fill(type))),
  pick: fc.nat(2),
  component: fc.constantFrom(...COMPONENTS),
  impact: fc.constantFrom("none", "minor", "major", "critical"),
  status: fc.constantFrom("identified", "resolved", "resolved"),
  hours: fc.integer({ min: 1, max: 3 }),
  shift: fc.integer({ min: -2, max: 2 }),
  ...Object.fromEntries(["retry", "restart", "daily", "isDown"].map((name) => [name, fc.boolean()])),
});

/** Learns the ids of the incidents that monitoring has opened, and each incident's version. */
async function matchIncidents(lamp, model) {
  const { items } = await lamp.get("/api/ops/incidents?limit=100");
  expect(items).toHaveLength(model.incidents.length);
  for (const incident of model.incidents) {
    const isUnmatched = ({ id }) => !model.incidents.some((each) => each.id === id);
    incident.id ??= items.findLast(isUnmatched).id;
    const { version, updates } = items.find(({ id }) => id === incident.id);
    incident.version = version;
    const written = updates.filter(({ origin, internal }) => origin === "manual" && !internal).map(({ body }) => body);
    expect(written.filter((body) => !body.includes("false alarm"))).toEqual(incident.texts);
  }
}

async function checkApi(lamp, model) {
  const [status, uptime, { items }] = await Promise.all(
    ["/api/status", "/api/uptime?days=90", "/api/incidents?limit=100"].map(lamp.current),
  );
  expect(JSON.stringify([status, items])).not.toContain("Secret");
  expect(status.components.map((each) => each.status)).toEqual(COMPONENTS.map((id) => model.statusAt(id, model.now)));
  expect(status.incidents).toHaveLength(model.incidents.filter(isOpen).length);

  const near = (value) => (value === undefined ? undefined : expect.closeTo(value, 5));
  for (const { id, uptime: whole, days } of uptime.components) {
    const hourOf = ({ date }) => (Date.parse(date) - CLOCK_START) / HOUR;
    const ofDay = (day) => (hourOf(day) < 0 ? undefined : model.uptime(id, hourOf(day), hourOf(day) + 24));
    expect([whole, ...days.map((day) => day.uptime)], id).toEqual([model.uptime(id), ...days.map(ofDay)].map(near));
  }

  for (const incident of model.incidents) {
    const shown = items.find(({ id }) => id === incident.id);
    const { impact, components } = scopeOf(incident);
    expect(shown).toMatchObject({ status: incident.status, impact, title: incident.title ?? expect.any(String) });
    expect(shown.components.toSorted()).toEqual(components.toSorted());
    const spans = incident.spans.map(({ start, end }) => ({ start: timeOf(start), end: timeOf(end) }));
    expect(shown.intervals ?? [{ start: shown.startedAt, end: shown.resolvedAt }]).toEqual(spans);
    expect(shown.updates.at(-1).at).toBe(shown.startedAt);
    if (shown.resolvedAt) expect(shown.updates).toContainEqual(expect.objectContaining({ at: shown.resolvedAt }));
  }
  return uptime.components;
}

async function checkPagesAndFeeds(lamp, model, uptimes) {
  const [home, atom, statuspage, summary, calendar] = await Promise.all(
    ["/", "/feed.atom", "/api/v2/incidents.json", "/api/v2/summary.json", "/maintenance.ics"].map(lamp.current),
  );
  expect(home + atom + JSON.stringify(statuspage)).not.toContain("Secret");
  expect(summary.components.map(({ status }) => status)).toEqual(COMPONENTS.map((id) => model.statusAt(id, model.now)));
  const starts = [...calendar.matchAll(/DTSTART:(\d{4})(\d\d)(\d\d)T(\d\d)/g)].map(
    ([, year, month, day, hour]) => (Date.UTC(year, month - 1, day, hour) - CLOCK_START) / HOUR,
  );
  expect(new Set(starts.filter((hour) => hour <= model.now))).toEqual(model.maintenanceStarts);
  for (const { uptime } of uptimes) if (uptime !== undefined) expect(home).toContain(formatUptime(uptime));

  for (const incident of model.incidents) {
    const { id, status, spans } = incident;
    const [start, end] = [timeOf(spans[0].start), timeOf(spans.at(-1).end)];
    expect(statuspage.incidents.find((each) => each.id === id)).toMatchObject({
      status,
      started_at: start,
      resolved_at: end ?? null,
    });
    expect(atom.split("<entry>").find((entry) => entry.includes(`/incidents/${id}</id>`))).toMatch(
      new RegExp(`<category term="${status}"/>\\s*<published>${start}`),
    );
    if (isOpen(incident)) expect(home).toContain(`/incidents/${id}`);
    const hoursOpen = spans.reduce((sum, span) => sum + span.end - span.start, 0);
    const lasted = isOpen(incident) ? "Still open" : formatDuration(hoursOpen * HOUR);
    expect(await lamp.current(`/incidents/${id}`)).toContain(`>${lasted}<`);
  }
}

test.each(SEEDS)("the API, uptime, the page and the feeds agree with a model of the record, seed %i", async (seed) => {
  const lamp = await startWithStoppedClock({ config, quiet: true });
  onTestFinished(lamp.close);
  const player = new Player(lamp);
  const { model } = player;
  await player.sendAlert();
  model.step();

  for (const [index, next] of fc.sample(action, { seed, numRuns: ACTIONS, unbiased: true }).entries()) {
    // Printed only if the test fails.
    console.log(`hour ${model.now}: ${JSON.stringify(next)}`);
    await player[next.type](next, model.incidents.at(-1 - next.pick) ?? model.incidents.at(-1));
    model.step();
    await matchIncidents(lamp, model);
    const uptimes = await checkApi(lamp, model);
    if (index % 20 === 19) await checkPagesAndFeeds(lamp, model, uptimes);
  }
});
