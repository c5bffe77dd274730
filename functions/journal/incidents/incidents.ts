import { RpcTarget } from "cloudflare:workers";
import {
  createIncident,
  incidentKey,
  operatorIncident,
  type StoredIncident,
  withPatch,
  withUpdate,
} from "../../../shared/incidents/incidents.ts";
import type { IncidentInput, IncidentPatch, OperatorIncident, UpdateInput } from "../../../shared/incidents/model.ts";
import { conflict, notFound } from "../../../shared/lib/errors.ts";
import { type Page, type PageQuery, paginate } from "../../../shared/lib/paging.ts";
import { parseTime } from "../../../shared/lib/time.ts";
import { announceIncident } from "../../../shared/notifications/announcements.ts";
import { type JournalContext, newId } from "../context.ts";
import type { Evaluator, Sources } from "../evaluator.ts";

/** In characters. It leaves room in a row for three bytes each, and for the automatic updates that may follow. */
const LARGEST_INCIDENT = 500_000;

/** What people do to incidents. Each call is one transaction, so concurrent updates queue and none is lost. */
export class IncidentService extends RpcTarget {
  constructor(
    private readonly context: JournalContext,
    private readonly evaluator: Evaluator,
    private readonly sources: Sources,
  ) {
    super();
  }

  list(query: PageQuery): Page<OperatorIncident> {
    this.evaluator.current(Date.now());
    return paginate(this.sources.store.incidents.values().map(operatorIncident), query, incidentKey, "descending");
  }

  get(id: string): OperatorIncident {
    return operatorIncident(this.stored(id));
  }

  create(input: IncidentInput): OperatorIncident {
    const now = Date.now();
    const components = this.evaluator.componentIds(input.components, now);
    return this.save(createIncident({ ...input, components }, newId(), now), input.notify, now);
  }

  update(id: string, input: UpdateInput): OperatorIncident {
    const now = Date.now();
    this.evaluator.current(now);
    return this.save(withUpdate(this.stored(id), input, now), input.notify, now);
  }

  patch(id: string, patch: IncidentPatch): OperatorIncident {
    const now = Date.now();
    const components = this.evaluator.componentIds(patch.components ?? [], now, this.stored(id).components);
    const before = this.stored(id);
    const after = withPatch(before, patch.components ? { ...patch, components } : patch, now);
    const headline = ({ title, impact, components, draft }: StoredIncident) =>
      JSON.stringify([title, impact, components, draft]);
    return this.save(after, patch.notify ?? headline(after) !== headline(before), now);
  }

  /** For an incident that was false. The downtime that it stood for goes with it. */
  delete(id: string): OperatorIncident {
    const now = Date.now();
    const incident = this.stored(id);
    const period = { start: Date.parse(incident.startedAt), end: parseTime(incident.resolvedAt) ?? now };
    this.context.transaction(() => {
      this.sources.store.incidents.delete(id);
      if (incident.origin === "automatic") this.sources.history.clearFailures(incident.components, period, now);
    });
    this.context.changed();
    return operatorIncident(incident);
  }

  private stored(id: string): StoredIncident {
    const incident = this.sources.store.incidents.all().get(id);
    if (!incident) throw notFound(`There is no incident "${id}".`);
    return incident;
  }

  private save(incident: StoredIncident, notify: boolean, now: number): OperatorIncident {
    if (JSON.stringify(incident).length > LARGEST_INCIDENT)
      throw conflict("This incident is full. Shorten its updates, or open a new one.");
    const { store, outbox } = this.sources;
    const { components } = this.evaluator.current(now);
    this.context.transaction(() => {
      if (notify) outbox.enqueue(announceIncident(incident, store.incidents.all().get(incident.id), components), now);
      store.incidents.put(incident.id, incident);
    });
    this.context.changed();
    return operatorIncident(incident);
  }
}
