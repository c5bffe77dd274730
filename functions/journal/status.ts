import { RpcTarget } from "cloudflare:workers";
import { badRequest, notFound } from "../../shared/api/errors.ts";
import type { AlertChanges } from "../../shared/status/alertmanager.ts";
import type { Day } from "../../shared/status/days.ts";
import { componentReport } from "../../shared/status/evaluate.ts";
import { summariseFleet } from "../../shared/status/fleet.ts";
import type { UptimeReport } from "../../shared/status/model.ts";
import type { ClusterSummary, ComponentReport, Override } from "../../shared/status/operator-model.ts";
import { uptimeByDay } from "../../shared/status/uptime.ts";
import { iso } from "../../shared/time.ts";
import type { JournalContext } from "./context.ts";
import type { Evaluator } from "./evaluator.ts";
import type { Ledger } from "./ledger.ts";

/** Status as operators see it, private components included, and the ways to overrule it. */
export class StatusDesk extends RpcTarget {
  constructor(
    private readonly context: JournalContext,
    private readonly evaluator: Evaluator,
    private readonly ledger: Ledger,
  ) {
    super();
  }

  clusters(): ClusterSummary[] {
    return summariseFleet(this.evaluator.scene(Date.now()));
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

  uptime(days: Day[]): UptimeReport {
    const evaluation = this.evaluator.current(Date.now());
    const of = (id: string) => uptimeByDay(this.evaluator.historyOf(id, evaluation), days, evaluation.now);
    return { components: evaluation.components.map(({ id }) => ({ id, ...of(id) })) };
  }

  setOverride(id: string, override: Override): Override {
    const until = Date.parse(override.until);
    this.component(id);
    if (until <= Date.now()) throw badRequest(`until: ${override.until} has passed. Say when the override should end.`);
    const stored = { ...override, until: iso(until) };
    this.ledger.overrides.put(id, stored);
    this.context.changed();
    return stored;
  }

  clearOverride(id: string): ComponentReport {
    this.component(id);
    this.ledger.overrides.delete(id);
    this.context.changed();
    return this.component(id);
  }

  receiveAlerts({ firing, resolved }: AlertChanges): void {
    this.context.transaction(() => {
      for (const id of resolved) this.ledger.alerts.delete(id);
      for (const alert of firing) this.ledger.alerts.put(alert.id, alert);
    });
    this.context.changed();
  }
}
