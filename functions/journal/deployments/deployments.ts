import { RpcTarget } from "cloudflare:workers";
import type * as z from "zod";
import { type DeploymentEvent, type Polled, revisionsKey, subjectOf } from "../../../shared/deployments/event.ts";
import { type DeploymentRecord, toDeployment } from "../../../shared/deployments/fold.ts";
import { DeliveryMeter, type TargetedIncident } from "../../../shared/deployments/metrics.ts";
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
import { isDefined } from "../../../shared/lib/collections.ts";
import { DomainError, notFound } from "../../../shared/lib/errors.ts";
import type { Page } from "../../../shared/lib/paging.ts";
import { DAY, type Interval, iso, MINUTE, parseTime, SECOND } from "../../../shared/lib/time.ts";
import { deliveryGauges, METRICS_DELIVERY_DAYS } from "../../../shared/metrics/delivery.ts";
import type { TargetReport } from "../../../shared/status/model.ts";
import { logError } from "../../log.ts";
import type { Imports } from "../backup/imports.ts";
import type { JournalContext } from "../context.ts";
import type { IncidentStore } from "../incidents/store.ts";
import { endsWithin, LONGEST_WAIT_FOR_RECORDS, readInSlices, type SlicedWork, writeInSlices } from "../slices.ts";
import { BackgroundFold } from "./background-fold.ts";
import { CHECKPOINTS_SCHEMA } from "./checkpoints.ts";
import { DeploymentEvents, EVENTS_SCHEMA, EventRow } from "./events.ts";
import {
  DEPLOYMENT_EVENTS_FORMAT_1,
  DEPLOYMENT_RECORDS_FORMAT_1,
  Format1Tables,
  SET_FORMAT_1_ASIDE,
} from "./format-1.ts";
import { DeploymentHomes, HOMES_SCHEMA } from "./homes.ts";
import { LandingRow, type LandingSources, Landings, type ReportedNews } from "./landings.ts";
import { pageOfRecords, scanRecords } from "./listing.ts";
import { DeploymentRecords, RECORDS_SCHEMA } from "./records.ts";
import { DeploymentSummaries } from "./summaries.ts";
import { WEBHOOKS_SCHEMA, WebhookLog } from "./webhook-log.ts";

export const DEPLOYMENTS_SCHEMA =
  DEPLOYMENT_EVENTS_FORMAT_1 + HOMES_SCHEMA + DEPLOYMENT_RECORDS_FORMAT_1 + WEBHOOKS_SCHEMA;

export const DEPLOYMENTS_FORMAT_2 = SET_FORMAT_1_ASIDE + EVENTS_SCHEMA + RECORDS_SCHEMA + CHECKPOINTS_SCHEMA;

/** For an answer in which deployments are a detail. It goes without them while a large record is being folded. */
const SHORT_WAIT = 5 * SECOND;

/** The tables that a backup holds, each with what an imported row must be. */
export const DEPLOYMENTS_BACKUP: Record<string, z.ZodType> = { deployment_events: EventRow, landings: LandingRow };

/** A sender waits only for its event to be stored. Events are folded in the background, and a read waits for that. */
export class Deployments extends RpcTarget {
  private readonly events: DeploymentEvents;
  private readonly records: DeploymentRecords;
  private readonly summaries: DeploymentSummaries;
  private readonly homes: DeploymentHomes;
  private readonly log: WebhookLog;
  private readonly folder: BackgroundFold;
  private readonly landings: Landings;
  private measuring: Promise<unknown> = Promise.resolve();
  private lastGauges: { text: string; at: number; version: number } | undefined;

  constructor(
    private readonly context: JournalContext,
    private readonly sources: LandingSources & { store: IncidentStore; imports: Imports },
  ) {
    super();
    this.events = new DeploymentEvents(context.sql, new Format1Tables(context.sql));
    this.records = new DeploymentRecords(context.sql);
    this.summaries = new DeploymentSummaries(context.sql);
    this.homes = new DeploymentHomes(context.sql);
    this.log = new WebhookLog(context.sql);
    this.landings = new Landings(context, this.records, sources);
    this.folder = new BackgroundFold(context, this.events, this.records, this.landings, this.summaries, () =>
      sources.imports.applied(),
    );
    this.folder.schedule();
    this.folder
      .finished()
      .then(() => writeInSlices(context, this.events.format1.deleteRecords()))
      .catch((error) => logError("upgrade_failed", error));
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
  recordPolled({ home, events }: Polled, affected: ReportedNews, now: number): void {
    this.homes.note(home, events, now);
    for (const event of events) this.events.add(event, now);
    if (this.landings.recheck(affected) || events.length > 0) this.folder.schedule();
  }

  /** Folds the events whose fold failed, and checks the landings whose cluster has gone quiet. */
  tick(): void {
    this.landings.recheck();
    this.folder.schedule();
  }

  async list(query: DeploymentQuery): Promise<Page<Deployment>> {
    await this.folded();
    const { items, page } = await readInSlices(pageOfRecords(this.context.sql, query));
    return { items: items.map(toDeployment), page };
  }

  async get(id: string): Promise<Deployment> {
    const record = (await this.folded()).get(id);
    if (!record) throw notFound("There is no deployment with that id.");
    return toDeployment(record);
  }

  async metrics(query: MetricsQuery): Promise<DeliveryMetrics> {
    await this.folded();
    const measure = () => readInSlices(this.measure(query));
    if (query.days <= METRICS_DELIVERY_DAYS) return measure();
    // A long window takes tens of megabytes, so those are measured one at a time.
    const measured = this.measuring.then(measure);
    this.measuring = measured.then(
      () => undefined,
      () => undefined,
    );
    return measured;
  }

  /** For /metrics. Scrapes are frequent, so the text is kept for up to a minute while no deployment changes. */
  async gauges(): Promise<string> {
    if (!(await endsWithin(this.folder.finished(), SHORT_WAIT))) return "";
    const { version } = this.records;
    const at = Date.now();
    if (this.lastGauges?.version !== version || Math.abs(at - this.lastGauges.at) >= MINUTE)
      this.lastGauges = { text: deliveryGauges(await this.metrics({ days: METRICS_DELIVERY_DAYS })), at, version };
    return this.lastGauges.text;
  }

  /** The deployments that failed and have not been replaced, for up to a week. */
  failures(): DeploymentRecord[] {
    return this.landings.failures();
  }

  webhooks(): WebhookReport[] {
    return this.context.config.webhooks.map((webhook) => this.log.report(webhook));
  }

  /** The deployments of a period that touched these targets, for an incident that began at its end. */
  async precursors(targets: TargetReport[], { start, end }: Interval): Promise<Precursor[]> {
    if (!(await endsWithin(this.folder.finished(), SHORT_WAIT))) return [];
    // A slow canary may have begun well before the period, and ended in it.
    const records = [...scanRecords(this.context.sql, { since: start - DAY, until: end }, "ASC")].filter(isDefined);
    const during = records.filter(
      ({ phase, startedAt, finishedAt = end }) => (phase === "superseded" ? startedAt : finishedAt) >= start,
    );
    return precursorsAmong(during, targets);
  }

  /** Resolves when every event is in the table that a backup reads. */
  async eventsInPlace(): Promise<void> {
    await this.sources.imports.applied();
    if (this.events.format1.hasEvents) await this.folder.finished();
  }

  async prune(now: number): Promise<void> {
    this.homes.prune(now);
    this.log.prune(this.context.config.webhooks);
    await this.folder.sweep(now);
  }

  private *measure({ days, ...filter }: MetricsQuery): SlicedWork<DeliveryMetrics> {
    const end = Date.now();
    const start = end - days * DAY;
    const meter = new DeliveryMeter(this.incidentsSince(start), { start, end });
    for (const { summary, since } of this.summaries.read(start, filter)) {
      meter.add(summary, since);
      yield;
    }
    return yield* meter.finish();
  }

  private incidentsSince(start: number): TargetedIncident[] {
    const targets = new Map(this.sources.components().map((component) => [component.id, component.targets]));
    return this.sources.store.incidents.values().flatMap(({ startedAt, resolvedAt, components }) => {
      if (Date.parse(startedAt) < start) return [];
      const times = { startedAt: Date.parse(startedAt), resolvedAt: parseTime(resolvedAt) };
      return [{ ...times, targets: components.flatMap((id) => targets.get(id) ?? []) }];
    });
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
    if (await endsWithin(this.folder.finished(), LONGEST_WAIT_FOR_RECORDS)) return this.records;
    throw new DomainError(
      "syncing",
      "The deployment record is catching up with an import or an upgrade. Try again soon.",
    );
  }
}
