import { RpcTarget } from "cloudflare:workers";
import { withAttention } from "../../../shared/attention/words.ts";
import { componentReport } from "../../../shared/incidents/evaluate.ts";
import type { Preview } from "../../../shared/journal/state.ts";
import { groupBy } from "../../../shared/lib/collections.ts";
import type { Day, Month } from "../../../shared/lib/days.ts";
import { invalidRequest, notFound } from "../../../shared/lib/errors.ts";
import { type Page, type PageQuery, paginate } from "../../../shared/lib/paging.ts";
import { iso } from "../../../shared/lib/time.ts";
import { type AlertChanges, alertReports } from "../../../shared/status/alerts.ts";
import { summariseFleet } from "../../../shared/status/fleet.ts";
import type {
  AlertReport,
  ClusterSummary,
  ComponentReport,
  Override,
  UptimeReport,
  UptimeTotal,
} from "../../../shared/status/model.ts";
import { type ObjectiveReport, objectiveReports } from "../../../shared/status/objectives.ts";
import { type StatusSpan, totalUptime, uptimeByDay } from "../../../shared/status/uptime.ts";
import type { JournalContext } from "../context.ts";
import type { Evaluator } from "../evaluator.ts";
import type { IncidentService } from "../incidents/incidents.ts";
import type { IncidentStore } from "../incidents/store.ts";

/** Status as operators see it, private components included, and the ways to overrule it. */
export class StatusService extends RpcTarget {
  constructor(
    private readonly context: JournalContext,
    private readonly evaluator: Evaluator,
    private readonly store: IncidentStore,
    private readonly incidents: IncidentService,
  ) {
    super();
  }

  clusters(): ClusterSummary[] {
    const now = Date.now();
    const items = groupBy(this.evaluator.current(now).attention.items, ({ cluster }) => cluster);
    return summariseFleet(this.evaluator.fleet(now)).map((cluster) => withAttention(cluster, items.get(cluster.name)));
  }

  cluster(name: string): ClusterSummary {
    const summary = this.clusters().find((cluster) => cluster.name === name);
    if (!summary) throw notFound(`There is no cluster "${name}". GET /api/clusters lists them.`);
    return summary;
  }

  components(): ComponentReport[] {
    return this.evaluator.current(Date.now()).components.map(componentReport);
  }

  component(id: string): ComponentReport {
    const component = this.evaluator.current(Date.now()).components.find((each) => each.id === id);
    if (!component) throw notFound(`There is no component "${id}". GET /api/components lists them.`);
    return componentReport(component);
  }

  uptime(days: Day[]): Promise<UptimeReport> {
    return this.withHistories((historyOf, { components, now }) => ({
      components: components.map(({ id }) => ({ id, ...uptimeByDay(historyOf(id), days, now) })),
    }));
  }

  /** For /metrics. Every scrape asks, and other calls would wait while each day was worked out and sent. */
  uptimeTotals(days: Day[]): Promise<UptimeTotal[]> {
    return this.withHistories((historyOf, { components, now }) =>
      components.map(({ id }) => ({ id, ...totalUptime(historyOf(id), days, now) })),
    );
  }

  objectives(month: Month): Promise<ObjectiveReport[]> {
    return this.withHistories((historyOf, { now }) =>
      objectiveReports(this.context.config.components, historyOf, month, now),
    );
  }

  /** Takes a callback, because the histories must be used before any other call can change an incident. */
  private async withHistories<T>(read: (historyOf: (id: string) => StatusSpan[], current: Preview) => T): Promise<T> {
    await this.evaluator.warmUp();
    const current = this.evaluator.current(Date.now());
    return read(this.evaluator.histories(current), current);
  }

  setOverride(id: string, { withdraw, ...override }: Override & { withdraw?: boolean }): Override {
    const until = Date.parse(override.until);
    this.component(id);
    if (until <= Date.now())
      throw invalidRequest(`until: ${override.until} has passed. Say when the override should end.`);
    if (withdraw && override.status !== "operational")
      throw invalidRequest("withdraw: only an override to operational can withdraw a false alarm.");
    const stored = { ...override, until: iso(until) };
    this.context.transaction(() => {
      this.store.overrides.put(id, stored);
      if (withdraw) this.incidents.withdrawFailure(id, override.by, Date.now());
    });
    this.context.changed();
    return stored;
  }

  clearOverride(id: string): ComponentReport {
    this.component(id);
    this.store.overrides.delete(id);
    this.context.changed();
    return this.component(id);
  }

  alerts(query: PageQuery): Page<AlertReport> {
    return paginate(this.firingAlerts(), query, ({ startedAt = "", id }) => `${startedAt} ${id}`, "descending");
  }

  private firingAlerts(): AlertReport[] {
    const now = Date.now();
    return alertReports(this.evaluator.fleet(now), this.evaluator.current(now).components);
  }

  clearAlert(id: string): AlertReport {
    const alert = this.firingAlerts().find((each) => each.id === id);
    if (!alert) throw notFound(`The alert "${id}" has already ended, or never fired.`);
    this.receiveAlerts({ firing: [], resolved: [id] });
    return alert;
  }

  receiveAlerts({ firing, resolved }: AlertChanges): void {
    this.context.transaction(() => {
      for (const id of resolved) this.store.alerts.delete(id);
      for (const alert of firing) this.store.alerts.put(alert.id, alert);
    });
    this.context.changed();
  }
}
