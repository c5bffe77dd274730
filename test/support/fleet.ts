import { findingsIn } from "../../shared/attention/findings.ts";
import { resolveConfig } from "../../shared/config/config.ts";
import { advance } from "../../shared/journal/advance.ts";
import { componentHistories } from "../../shared/journal/history.ts";
import { MINUTE } from "../../shared/lib/time.ts";
import { isTranslated, publicModel } from "../../shared/public/model.ts";
import { viewAt } from "../../shared/public/view.ts";
import { reportOf, unreachableReport } from "../../shared/status/cluster-report.ts";
import { inventoryOf } from "./inventory.ts";

export const at = (time, date = "2027-03-01") => Date.parse(`${date}T${time}Z`);

export const cluster = (name, settings) => ({ name, url: `https://${name}.example.com`, token: "t", ...settings });

export const target = (name, settings) => ({ kind: "Deployment", namespace: "default", name, ...settings });

/** The Journal's step over state in memory, with a clock that the test moves. */
export class Fleet {
  reports = new Map();
  checks = {};
  heartbeats = new Map();
  paralus = { clusters: [] };
  alerts = [];
  memory = {};
  messages = [];
  overrides = new Map();
  windows = [];
  occurrences = new Map();
  incidents = new Map();
  history = new Map();
  components = [];
  outlooks = new Map();
  failedDeployments = [];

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
    const findings = findingsIn({ ...survey, hasChanged: () => true }, this.now);
    this.reports.set(name, { ...reportOf(survey, this.now), findings });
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

  get observations() {
    const { reports, checks, heartbeats, paralus, alerts } = this;
    return { reports, checks, heartbeats, paralus, alerts };
  }

  get snapshot() {
    return { ...this.observations, config: this.config, now: this.now, staleAfter: this.config.staleAfter };
  }

  get state() {
    const { config, incidents, windows, occurrences, overrides, memory, outlooks, failedDeployments } = this;
    const components = new Map(this.components.map(({ id, state }) => [id, state]));
    return {
      config,
      components,
      incidents,
      windows,
      occurrences,
      overrides,
      memory,
      outlooks,
      failedDeployments,
      spansOf: (id) => this.history.get(id) ?? [],
    };
  }

  evaluate() {
    this.step = advance(this.state, this.observations, this.now);
    this.components = this.step.components;
    this.memory = this.step.memory;
    this.messages.push(...this.step.messages);
    for (const incident of this.step.incidents) this.incidents.set(incident.id, incident);
    for (const occurrence of this.step.occurrences) this.occurrences.set(occurrence.id, occurrence);
    for (const [id, spans] of this.step.history) this.history.set(id, [...(this.history.get(id) ?? []), ...spans]);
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
    const { now, nextChange, components, maintenance } = this.step;
    const model = publicModel({
      translated: isTranslated(this.config),
      fingerprint: "",
      number: 1,
      publishedAt: now,
      observedAt: now,
      expiresAt: nextChange,
      collectingUntil: 0,
      incidents: this.incidentList,
      components,
      maintenance,
      historyOf: (id) => componentHistories(this.state, this.step)(id),
    });
    return viewAt(model, this.config, this.now);
  }
}
