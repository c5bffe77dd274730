// The rules of docs/incidents.md, written a second time with no code from the product. Time is a count of whole hours.
// There are two components: "web" fails while an alert fires, and "mail" is changed only by people.

export const COMPONENTS = ["web", "mail"];

const RANKED = ["operational", "under_maintenance", "degraded_performance", "partial_outage", "major_outage"];
const IMPOSED = { none: "operational", minor: RANKED[2], major: RANKED[3], critical: RANKED[4] };
const LOSS = { partial_outage: 0.3, major_outage: 1 };

const worst = (statuses) => RANKED.findLast((status) => statuses.includes(status));
const isBad = (status) => RANKED.indexOf(status) >= 2;
const covers = (span, hour) =>
  span !== undefined && span.start <= hour && hour < (span.end ?? Number.POSITIVE_INFINITY);

export const isOpen = ({ spans }) => spans.at(-1).end === undefined;
export const scopeOf = ({ scopes }) => scopes.at(-1);
const isFollowing = ({ followed }) => followed !== undefined && followed.end === undefined;

export class RecordModel {
  now = 0;
  incidents = [];
  windows = [];
  /** The hours at which maintenance has begun. */
  maintenanceStarts = new Set();
  overrides = {};
  failingSince = undefined;
  recoveredAt = 0;
  isReported = false;
  /** By component and hour: its status before incidents are laid over it. */
  recorded = { web: [], mail: [] };

  overrideOf(component) {
    return this.now < this.overrides[component]?.until ? this.overrides[component].status : undefined;
  }

  forcedStatus(component) {
    const isRunning = ({ start, hours, daily }) => this.now >= start && (this.now - start) % (daily ? 24 : 1e9) < hours;
    const inWindow = this.windows.some((window) => window.component === component && isRunning(window));
    return this.overrideOf(component) ?? (inWindow ? "under_maintenance" : undefined);
  }

  setFailing(isFailing) {
    if (!isFailing && this.failingSince !== undefined) this.recoveredAt = this.now;
    this.failingSince = isFailing ? (this.failingSince ?? this.now) : undefined;
  }

  open({ title, impact, components, start = this.now, followed }) {
    const scopes = [{ from: Number.NEGATIVE_INFINITY, impact, components }];
    const incident = { title, status: "investigating", spans: [{ start }], scopes, followed, overridden: new Set() };
    this.incidents.push({ ...incident, isAutomatic: followed !== undefined, lastUpdate: start, texts: [] });
    return this.incidents.at(-1);
  }

  setStatus(incident, status, at = this.now) {
    if (status === "resolved" && isOpen(incident)) {
      incident.spans.at(-1).end = at;
      if (isFollowing(incident)) incident.followed.end = at;
    }
    if (status !== "resolved" && !isOpen(incident)) incident.spans.push({ start: at });
    Object.assign(incident, { status, lastUpdate: at });
  }

  /** News while the incident is open, and a correction of all of it once it is over. */
  changeScope(incident, change, throughout = !isOpen(incident)) {
    if (throughout) incident.scopes = incident.scopes.map(change);
    else incident.scopes.push({ ...change(scopeOf(incident)), from: this.now });
  }

  withdraw() {
    const since = this.failingSince;
    const recorded = this.recorded.web;
    this.recorded.web = recorded.map((status, hour) => (hour >= since && isBad(status) ? "operational" : status));
    for (const incident of this.incidents) {
      if (!incident.followed || incident.followed.end <= since || incident.isWithdrawn) continue;
      incident.isWithdrawn = true;
      if (scopeOf(incident).components.includes("mail")) {
        const withoutWeb = (scope) => ({ ...scope, components: scope.components.filter((id) => id !== "web") });
        this.changeScope(incident, withoutWeb, true);
        incident.followed = undefined;
      } else {
        this.changeScope(incident, (scope) => ({ ...scope, impact: "none" }), true);
        this.setStatus(incident, "resolved");
      }
    }
  }

  /** What monitoring does after every change. */
  step() {
    const isFailing = this.failingSince !== undefined;
    const [override, forced] = [this.overrideOf("web"), this.forcedStatus("web")];
    if (!isFailing || override) this.isReported = false;
    if (isFailing && !forced && !this.isReported) {
      const isNamed = this.incidents.some((each) => isOpen(each) && scopeOf(each).components.includes("web"));
      if (!isNamed) this.open({ impact: "critical", components: ["web"], followed: { start: this.now } });
      this.isReported = true;
    }

    for (const incident of this.incidents.filter((each) => each.isAutomatic && isOpen(each))) {
      const follows = isFollowing(incident);
      const needsPerson = incident.texts.length > 0 || scopeOf(incident).components.includes("mail");
      if (needsPerson || (follows && (override ? override !== "operational" : isFailing))) continue;
      const at = forced || !follows ? this.now : Math.max(this.recoveredAt, incident.lastUpdate);
      this.setStatus(incident, "resolved", at);
    }

    const startsNow = ({ start, daily }) => this.now >= start && (this.now - start) % (daily ? 24 : 1e9) === 0;
    if (this.windows.some(startsNow)) this.maintenanceStarts.add(this.now);

    for (const component of COMPONENTS) {
      const observed = component === "web" && isFailing ? "major_outage" : "operational";
      this.recorded[component][this.now] = this.forcedStatus(component) ?? observed;
      for (const incident of this.incidents) {
        const holds =
          this.overrideOf(component) && isOpen(incident) && scopeOf(incident).components.includes(component);
        incident.overridden[holds ? "add" : "delete"](`${component} ${this.now}`);
      }
    }
  }

  statusAt(component, hour) {
    let recorded = this.recorded[component][hour];
    const imposed = this.incidents.flatMap(({ spans, scopes, followed, overridden }) => {
      const wasOpen = spans.some((span) => covers(span, hour));
      const wasFollowed = component === "web" && covers(followed, hour);
      if (wasFollowed && !wasOpen && isBad(recorded)) recorded = "operational";
      const { impact, components } = scopes.findLast(({ from }) => from <= hour);
      const applies = wasOpen && !wasFollowed && components.includes(component);
      return applies && !overridden.has(`${component} ${hour}`) ? IMPOSED[impact] : [];
    });
    return worst([recorded, ...imposed]);
  }

  /** From the hour `start` up to the hour `end`, or up to now. */
  uptime(component, start = 0, end = this.now) {
    const hours = Array.from({ length: Math.max(0, Math.min(end, this.now) - start) }, (_, index) => start + index);
    const counted = hours.map((hour) => this.statusAt(component, hour)).filter((each) => each !== "under_maintenance");
    if (counted.length === 0) return undefined;
    return 1 - counted.reduce((lost, status) => lost + (LOSS[status] ?? 0), 0) / counted.length;
  }
}
