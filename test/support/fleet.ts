import { resolveConfig } from "../../shared/config/config.ts";
import { reconcileIncidents } from "../../shared/incidents/automatic.ts";
import { evaluateComponents, nextStatusChange } from "../../shared/incidents/evaluate.ts";
import { imposedSpans, isOpen } from "../../shared/incidents/incidents.ts";
import { occurrencesOf } from "../../shared/incidents/maintenance.ts";
import { MINUTE } from "../../shared/lib/time.ts";
import { publicModel } from "../../shared/public/model.ts";
import { viewAt } from "../../shared/public/view.ts";
import { reportOf, unreachableReport } from "../../shared/status/cluster-report.ts";
import { openSpan } from "../../shared/status/track.ts";
import { flatten } from "../../shared/status/uptime.ts";
import { inventoryOf } from "./inventory.ts";

export const at = (time, date = "2027-03-01") => Date.parse(`${date}T${time}Z`);

export const cluster = (name, settings) => ({ name, url: `https://${name}.example.com`, token: "t", ...settings });

export const target = (name, settings) => ({ kind: "Deployment", namespace: "default", name, ...settings });

/** The status rules wired together as the Journal wires them, with a clock that the test moves. */
export class Fleet {
  reports = new Map();
  checks = {};
  paralus = { clusters: [] };
  alerts = [];
  tracks = new Map();
  overrides = new Map();
  windows = [];
  incidents = new Map();
  history = new Map();
  components = [];

  constructor(settings, now = at("00:00")) {
    this.now = now;
    this.configure(settings);
  }

  configure(settings) {
    const defaults = { clusters: [cluster("prod")], damping: { fail: "0s", recover: "0s" } };
    this.config = resolveConfig({ ...defaults, ...settings }, () => undefined);
  }

  /** A refresh that reads these manifests. */
  see(objects, { name = "prod", coverage = {}, managed = [], probe } = {}) {
    const inventory = inventoryOf(objects, coverage);
    const dated = (kind) => {
      const state = inventory.coverage(kind);
      return state.state === "denied" ? state : { asOf: this.now, ...state };
    };
    const survey = {
      config: this.config,
      cluster: this.config.clusters.find((each) => each.name === name),
      inventory: { ...inventory, coverage: dated },
      previous: this.reports.get(name),
      managed,
      probe,
    };
    this.reports.set(name, reportOf(survey, this.now));
    return this.evaluate();
  }

  /** A refresh that fails. `probeUp` is left out for a cluster with no probe. */
  lose({ name = "prod", probeUp } = {}) {
    const probe = probeUp === undefined ? undefined : { up: probeUp, reason: "probed", at: this.now };
    this.reports.set(name, unreachableReport(this.reports.get(name), "No answer.", probe, this.now));
    return this.evaluate();
  }

  wait(milliseconds) {
    this.now += milliseconds;
    return this;
  }

  /** Sees the same thing each minute, up to but not at `time`. */
  seeUntil(time, objects) {
    for (; this.now < time; this.now += MINUTE) this.see(objects);
    return this;
  }

  get scene() {
    const { config, reports, checks, paralus, alerts, now } = this;
    return { config, reports, checks, paralus, alerts, now, staleAfter: config.staleAfter };
  }

  evaluate() {
    const { now, tracks, overrides, incidents } = this;
    const openIncidents = [...incidents.values()].filter(isOpen);
    this.maintenance = occurrencesOf(this.windows, now);
    this.components = evaluateComponents(this.scene, {
      tracks,
      overrides,
      openIncidents,
      maintenance: this.maintenance,
    });
    let count = incidents.size;
    const moment = { now, newId: () => `incident-${++count}`, settled: true };
    const { changed, reported } = reconcileIncidents(openIncidents, this.components, moment);
    for (const incident of changed) incidents.set(incident.id, incident);
    for (const { id, track, closed } of this.components) {
      track.reported ||= reported.includes(id);
      this.history.set(id, [...(this.history.get(id) ?? []), ...closed]);
    }
    this.tracks = new Map(this.components.map(({ id, track }) => [id, track]));
    this.evaluatedAt = now;
    return this;
  }

  get status() {
    return this.components[0]?.status;
  }

  get incidentList() {
    return [...this.incidents.values()];
  }

  /** What a visitor gets now, from the model of the last evaluation. */
  get view() {
    const { evaluatedAt, components, maintenance } = this;
    const historyOf = (id) => {
      const open = openSpan(this.tracks.get(id), evaluatedAt + 1);
      return flatten([
        ...this.history.get(id),
        ...(open ? [open] : []),
        ...imposedSpans(this.incidentList, id, evaluatedAt + 1),
      ]);
    };
    const model = publicModel({
      fingerprint: "",
      publishedAt: evaluatedAt,
      observedAt: evaluatedAt,
      expiresAt: nextStatusChange(components, { ...this.scene, now: evaluatedAt }, { maintenance }),
      collectingUntil: 0,
      incidents: this.incidentList,
      components,
      maintenance,
      historyOf,
    });
    return viewAt(model, this.config, this.now);
  }
}
