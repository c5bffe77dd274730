import { RpcTarget } from "cloudflare:workers";
import type * as z from "zod";
import { type DeploymentEvent, type Polled, revisionsKey, subjectOf } from "../../../shared/deployments/event.ts";
import { toDeployment } from "../../../shared/deployments/fold.ts";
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
import { precursorsAmong, summaryOf } from "../../../shared/deployments/precursors.ts";
import type { Precursor } from "../../../shared/incidents/model.ts";
import { notFound } from "../../../shared/lib/errors.ts";
import type { Page } from "../../../shared/lib/paging.ts";
import { DAY, type Interval, iso } from "../../../shared/lib/time.ts";
import type { TargetReport } from "../../../shared/status/model.ts";
import type { JournalContext } from "../context.ts";
import { BackgroundFold } from "./background-fold.ts";
import { DeploymentEvents, EVENTS_SCHEMA, EventRow } from "./events.ts";
import { DeploymentHomes, HOMES_SCHEMA } from "./homes.ts";
import { DeploymentRecords, RECORDS_SCHEMA } from "./records.ts";
import { WEBHOOKS_SCHEMA, WebhookLog } from "./webhook-log.ts";

export const DEPLOYMENTS_SCHEMA = EVENTS_SCHEMA + HOMES_SCHEMA + RECORDS_SCHEMA + WEBHOOKS_SCHEMA;

/** The tables that a backup holds, each with what an imported row must be. */
export const DEPLOYMENTS_BACKUP: Record<string, z.ZodType> = { deployment_events: EventRow };

/** A sender waits only for its event to be stored. Events are folded in the background, and a read waits for that. */
export class Deployments extends RpcTarget {
  private readonly events: DeploymentEvents;
  private readonly records: DeploymentRecords;
  private readonly homes: DeploymentHomes;
  private readonly log: WebhookLog;
  private readonly folder: BackgroundFold;

  constructor(private readonly context: JournalContext) {
    super();
    this.events = new DeploymentEvents(context.sql);
    this.records = new DeploymentRecords(context.sql);
    this.homes = new DeploymentHomes(context.sql);
    this.log = new WebhookLog(context.sql);
    this.folder = new BackgroundFold(context, this.events, this.records);
    this.folder.schedule();
  }

  /** `homes`: where polling found the object. `routine`: Flux has only said again that a revision is applied. */
  receive(webhook: string, event?: DeploymentEvent): { delivery: Delivery; homes: string[]; routine: boolean } {
    const now = Date.now();
    const delivery: Delivery = event
      ? this.store(event, now)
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
    if (events.length > 0) this.folder.schedule();
  }

  /** Folds the events whose fold failed, also while nobody reads. */
  tick(_now: number): void {
    this.folder.schedule();
  }

  async list(query: DeploymentQuery): Promise<Page<Deployment>> {
    const { items, page } = (await this.folded()).page(query);
    return { items: items.map(toDeployment), page };
  }

  async get(id: string): Promise<Deployment> {
    const [record] = (await this.folded()).find({ id });
    if (!record) throw notFound("There is no deployment with that id.");
    return toDeployment(record);
  }

  async metrics({ days, ...filter }: MetricsQuery): Promise<DeliveryMetrics> {
    const end = Date.now();
    const start = end - days * DAY;
    return deliveryMetrics((await this.folded()).outcomes({ ...filter, since: start }), { start, end });
  }

  webhooks(): WebhookReport[] {
    return this.context.config.webhooks.map((webhook) => this.log.report(webhook));
  }

  /** The deployments of a period that touched these targets, for an incident that began at its end. */
  async precursors(targets: TargetReport[], { start, end }: Interval): Promise<Precursor[]> {
    // A slow canary may have begun well before the period, and ended in it.
    const records = (await this.folded()).find({ since: start - DAY, until: end });
    const during = records.filter(
      ({ phase, startedAt, finishedAt = end }) => (phase === "superseded" ? startedAt : finishedAt) >= start,
    );
    return precursorsAmong(during, targets);
  }

  prune(now: number): void {
    this.events.sweep(now);
    this.folder.schedule();
    this.homes.prune(now);
    this.log.prune(this.context.config.webhooks);
  }

  private store(event: DeploymentEvent, now: number): Delivery {
    const outcome =
      event.source === "generic"
        ? this.events.addFromRun(event, now)
        : this.events.add(event, now)
          ? "stored"
          : "duplicate";
    if (outcome !== "duplicate") this.folder.schedule();
    const unchanged = ". This changed nothing, because the record of this run already says as much or something later.";
    return { at: iso(now), outcome, summary: summaryOf(event) + (outcome === "ignored" ? unchanged : "") };
  }

  private isRoutine(event: DeploymentEvent): boolean {
    if (event.source !== "flux" || event.phase !== "succeeded" || event.helm) return false;
    const latest = this.records.latest({ subject: subjectOf(event), cluster: event.cluster });
    return latest?.phase === "succeeded" && revisionsKey(latest) === revisionsKey(event);
  }

  private async folded(): Promise<DeploymentRecords> {
    await this.folder.finished();
    return this.records;
  }
}
