import { RpcTarget } from "cloudflare:workers";
import type * as z from "zod";
import { type DeploymentEvent, type Polled, subjectOf } from "../../../shared/deployments/event.ts";
import { fold, toDeployment } from "../../../shared/deployments/fold.ts";
import { deliveryMetrics } from "../../../shared/deployments/metrics.ts";
import type {
  Delivery,
  DeliveryMetrics,
  Deployment,
  DeploymentQuery,
  MetricsQuery,
  WebhookRefusal,
  WebhookReport,
} from "../../../shared/deployments/model.ts";
import { revisionsKey } from "../../../shared/deployments/operations.ts";
import { precursorsAmong, summaryOf } from "../../../shared/deployments/precursors.ts";
import type { Precursor } from "../../../shared/incidents/model.ts";
import { notFound } from "../../../shared/lib/errors.ts";
import type { Page } from "../../../shared/lib/paging.ts";
import { DAY, type Interval, iso } from "../../../shared/lib/time.ts";
import type { TargetReport } from "../../../shared/status/model.ts";
import type { JournalContext } from "../context.ts";
import { DeploymentEvents, EVENTS_SCHEMA, EventRow } from "./events.ts";
import { DeploymentHomes, HOMES_SCHEMA } from "./homes.ts";
import { DeploymentRecords, RECORDS_SCHEMA } from "./records.ts";
import { WEBHOOKS_SCHEMA, WebhookLog } from "./webhook-log.ts";

export const DEPLOYMENTS_SCHEMA = EVENTS_SCHEMA + HOMES_SCHEMA + RECORDS_SCHEMA + WEBHOOKS_SCHEMA;

/** The tables that a backup holds, each with what an imported row must be. */
export const DEPLOYMENTS_BACKUP: Record<string, z.ZodType> = { deployment_events: EventRow };

/** Senders wait while the Journal folds, so it does only so much unasked. */
const SCOPES_A_TICK = 500;

/** A sender waits only for its event to be stored. Events are folded later, and always before a read. */
export class Deployments extends RpcTarget {
  private readonly events: DeploymentEvents;
  private readonly records: DeploymentRecords;
  private readonly homes: DeploymentHomes;
  private readonly log: WebhookLog;

  constructor(private readonly context: JournalContext) {
    super();
    this.events = new DeploymentEvents(context.sql);
    this.records = new DeploymentRecords(context.sql);
    this.homes = new DeploymentHomes(context.sql);
    this.log = new WebhookLog(context.sql);
  }

  /** `homes`: where polling found the object. `routine`: Flux has only said again that a revision is applied. */
  receive(webhook: string, event?: DeploymentEvent): { delivery: Delivery; homes: string[]; routine: boolean } {
    const now = Date.now();
    const delivery: Delivery = event
      ? { at: iso(now), outcome: this.events.add(event, now) ? "stored" : "duplicate", summary: summaryOf(event) }
      : { at: iso(now), outcome: "ignored", summary: "It tells of no deployment." };
    this.log.delivered(webhook, delivery);
    return {
      delivery,
      homes: event ? this.homes.of(event) : [],
      routine: event !== undefined && this.isRoutine(event),
    };
  }

  /** For a delivery that another part has stored. */
  noteDelivery(webhook: string, delivery: Delivery): void {
    this.log.delivered(webhook, delivery);
  }

  noteRefusal(webhook: string, refusal: WebhookRefusal): void {
    this.log.refused(webhook, refusal);
  }

  /** Runs in the transaction that stores a Collector's report. */
  recordPolled({ home, events }: Polled, now: number): void {
    this.homes.note(home, events, now);
    for (const event of events) this.events.add(event, now);
  }

  /** Keeps the backlog short while nobody reads. */
  tick(now: number): void {
    this.catchUp(now, SCOPES_A_TICK);
  }

  list(query: DeploymentQuery): Page<Deployment> {
    const { items, page } = this.current().page(query);
    return { items: items.map(toDeployment), page };
  }

  get(id: string): Deployment {
    const [record] = this.current().find({ id });
    if (!record) throw notFound("There is no deployment with that id.");
    return toDeployment(record);
  }

  metrics({ days, ...filter }: MetricsQuery): DeliveryMetrics {
    const end = Date.now();
    const start = end - days * DAY;
    return deliveryMetrics(this.current().outcomes({ ...filter, since: start }), { start, end });
  }

  webhooks(): WebhookReport[] {
    return this.context.config.webhooks.map((webhook) => this.log.report(webhook));
  }

  /** The deployments of a period that touched these targets, for an incident that began at its end. */
  precursors(targets: TargetReport[], { start, end }: Interval): Precursor[] {
    // A slow canary may have begun well before the period, and ended in it.
    const records = this.current().find({ since: start - DAY, until: end });
    const during = records.filter(
      ({ phase, startedAt, finishedAt = end }) => (phase === "superseded" ? startedAt : finishedAt) >= start,
    );
    return precursorsAmong(during, targets);
  }

  prune(now: number): void {
    this.events.sweep(now);
    this.homes.prune(now);
    this.log.prune(this.context.config.webhooks);
  }

  private isRoutine(event: DeploymentEvent): boolean {
    if (event.source !== "flux" || event.phase !== "succeeded" || event.helm) return false;
    const latest = this.records.latest({ subject: subjectOf(event), cluster: event.cluster });
    return latest?.phase === "succeeded" && revisionsKey(latest) === revisionsKey(event);
  }

  private current(): DeploymentRecords {
    this.catchUp(Date.now());
    return this.records;
  }

  private catchUp(now: number, most = Number.POSITIVE_INFINITY): void {
    this.context.transaction(() => {
      const touched: number[][] = [];
      while (touched.length < most) {
        const scope = this.events.takeBacklog();
        if (!scope) break;
        touched.push(this.records.replace(scope, fold(this.events.tidy(scope, now))));
      }
      this.records.relink(touched.flat());
    });
  }
}
