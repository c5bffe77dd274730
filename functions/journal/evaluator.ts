import { reconcileIncidents } from "../../shared/incidents/automatic.ts";
import { type EvaluatedComponent, evaluateComponents, nextStatusChange } from "../../shared/incidents/evaluate.ts";
import { imposedSpans } from "../../shared/incidents/incidents.ts";
import { type Occurrence, occurrencesOf } from "../../shared/incidents/maintenance.ts";
import { invalidRequest } from "../../shared/lib/errors.ts";
import { isStale, SECOND } from "../../shared/lib/time.ts";
import { announceIncident } from "../../shared/notifications/announcements.ts";
import { answersTo } from "../../shared/status/components.ts";
import type { FleetSnapshot } from "../../shared/status/targets.ts";
import { openSpan } from "../../shared/status/track.ts";
import { flatten, type StatusSpan } from "../../shared/status/uptime.ts";
import type { Roster } from "./clusters/roster.ts";
import { type JournalContext, newId } from "./context.ts";
import type { IncidentStore } from "./incidents/store.ts";
import type { Outbox } from "./notifications/outbox.ts";
import type { StatusHistory } from "./status/history.ts";
import type { Polls } from "./status/polls.ts";

export interface Evaluation {
  now: number;
  nextChange: number;
  components: EvaluatedComponent[];
  maintenance: Occurrence[];
}

export interface Sources {
  roster: Roster;
  polls: Polls;
  history: StatusHistory;
  ledger: IncidentStore;
  outbox: Outbox;
}

/** Applies the status rules to what is stored, and stores what follows: history, incidents and notices. */
export class Evaluator {
  private last: Evaluation | undefined;

  constructor(
    private readonly context: JournalContext,
    private readonly sources: Sources,
  ) {}

  forget(): void {
    this.last = undefined;
  }

  current(now: number): Evaluation {
    if (!this.last || now - this.last.now >= SECOND || now >= this.last.nextChange) {
      this.last = this.context.transaction(() => this.evaluate(now));
    }
    return this.last;
  }

  scene(now: number): FleetSnapshot {
    const { roster, polls, ledger } = this.sources;
    const { config } = this.context;
    const observations = {
      reports: roster.reports(),
      checks: polls.checks,
      paralus: polls.paralus(),
      alerts: ledger.alerts.values(),
    };
    return { ...observations, config, now, staleAfter: config.staleAfter };
  }

  /** All that is known of a component's past, flat. */
  historyOf(id: string, { components, now }: Evaluation): StatusSpan[] {
    const { history, ledger } = this.sources;
    const track = components.find((component) => component.id === id)?.track;
    // A span that has only just begun must still be there for the reader to extend.
    const open = track && openSpan(track, now + 1);
    return flatten([
      ...history.spansOf(id),
      ...(open ? [open] : []),
      ...imposedSpans(ledger.incidents.values(), id, now + 1),
    ]);
  }

  /** People may write a component's name for its id. `known` are ids that stay valid though their component is gone. */
  componentIds(wanted: readonly string[], now: number, known: readonly string[] = []): string[] {
    const { components } = this.current(now);
    const ids = wanted.map((text) => {
      const found = components.find(({ id }) => id === text) ?? components.find((each) => answersTo(each, text));
      if (found || known.includes(text)) return found?.id ?? text;
      throw invalidRequest(`components: there is no component "${text}". GET /api/components lists them.`);
    });
    return [...new Set(ids)];
  }

  private evaluate(now: number): Evaluation {
    const { history, ledger, roster, outbox } = this.sources;
    const scene = this.scene(now);
    const tracks = history.tracks();
    const openIncidents = ledger.openIncidents();
    const maintenance = occurrencesOf(ledger.windows(now), now);
    const components = evaluateComponents(scene, {
      tracks,
      openIncidents,
      maintenance,
      overrides: ledger.overrides.all(),
    });

    const { changed, reported } = reconcileIncidents(openIncidents, components, {
      now,
      newId,
      settled: roster.allHaveBeenRead(),
    });
    for (const incident of changed) {
      outbox.enqueue(announceIncident(incident, ledger.incidents.all().get(incident.id), components), now);
      ledger.incidents.put(incident.id, incident);
    }
    for (const { id, track } of components) track.reported ||= reported.includes(id);
    history.save(components, tracks, now);
    this.announceUnobserved(scene, components);
    return { now, components, maintenance, nextChange: nextStatusChange(components, scene, { maintenance }) };
  }

  /** A grey page opens no incident, so operators are told instead. */
  private announceUnobserved(scene: FleetSnapshot, components: readonly EvaluatedComponent[]): void {
    const { kv } = this.context;
    const told = new Set(kv.get<string[]>("unobserved"));
    const before = [...told].join();
    const muted = components.filter(({ origin, track }) => origin === "cluster" && track.mask?.by === "maintenance");
    for (const [cluster, { asOf, error }] of scene.reports) {
      const unobserved = error !== undefined && isStale(asOf, scene);
      if (unobserved === told.has(cluster) || muted.some(({ findings }) => findings[0]?.cluster === cluster)) continue;
      if (unobserved) told.add(cluster);
      else told.delete(cluster);
      this.sources.outbox.enqueue(
        { operators: { type: unobserved ? "cluster.unobserved" : "cluster.observed", cluster, error } },
        scene.now,
      );
    }
    const remaining = [...told].filter((cluster) => scene.reports.has(cluster));
    if (remaining.join() !== before) kv.put("unobserved", remaining);
  }
}
