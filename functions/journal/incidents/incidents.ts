import { RpcTarget } from "cloudflare:workers";
import { withCause } from "../../../shared/incidents/cause.ts";
import {
  checkRetention,
  createIncident,
  reportsFailure,
  withdrawComponent,
  withPatch,
  withUpdate,
} from "../../../shared/incidents/edits.ts";
import { incidentKey, isOpen, type StoredIncident } from "../../../shared/incidents/incidents.ts";
import type {
  IncidentInput,
  IncidentPatch,
  IncidentQuery,
  OperatorIncident,
  UpdateInput,
} from "../../../shared/incidents/model.ts";
import { toInterval } from "../../../shared/incidents/timeline.ts";
import { byComponentId, operatorIncident } from "../../../shared/incidents/wording.ts";
import { conflict, notFound } from "../../../shared/lib/errors.ts";
import { type Page, paginate } from "../../../shared/lib/paging.ts";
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

  list({ open, ...query }: IncidentQuery): Page<OperatorIncident> {
    const wanted = this.sources.store.incidents.values().filter((each) => !open || String(isOpen(each)) === open);
    const page = paginate(wanted, query, incidentKey, "descending");
    const components = this.knownComponents();
    return { ...page, items: page.items.map((incident) => operatorIncident(incident, components)) };
  }

  get(id: string): OperatorIncident {
    return operatorIncident(this.stored(id), this.knownComponents());
  }

  create(input: IncidentInput, author: string): OperatorIncident {
    const now = Date.now();
    const components = this.evaluator.componentIds(input.components, now);
    return this.save(createIncident({ ...input, components, author }, newId(), now), input.notify, now);
  }

  update(id: string, input: UpdateInput, author: string): OperatorIncident {
    const now = Date.now();
    return this.save(withUpdate(this.stored(id), { ...input, author }, now), input.notify, now);
  }

  patch(id: string, patch: IncidentPatch): OperatorIncident {
    const now = Date.now();
    const before = this.stored(id);
    const worded = this.get(id);
    // Monitoring's words, sent back unchanged, must not become a person's.
    const ifChanged = (text: string | undefined, shown: string | undefined) => (text === shown ? undefined : text);
    const changes = {
      ...patch,
      title: ifChanged(patch.title, worded.title),
      components: patch.components && this.evaluator.componentIds(patch.components, now, before.components),
      updates: patch.updates?.map((update) => ({
        ...update,
        body: ifChanged(update.body, worded.updates.find((each) => each.id === update.id)?.body),
      })),
    };
    const after = withPatch(before, changes, now);
    const headline = ({ title, impact, components, draft }: StoredIncident) =>
      JSON.stringify([title, impact, components, draft]);
    return this.save(after, patch.notify ?? headline(after) !== headline(before), now);
  }

  /** For an incident that was false. The downtime that it stood for goes with it. */
  delete(id: string): OperatorIncident {
    const now = Date.now();
    const incident = this.stored(id);
    this.context.transaction(() => {
      this.sources.store.incidents.delete(id);
      for (const period of incident.monitored)
        this.sources.history.clearFailures([period.component], toInterval(period, now), now);
    });
    this.context.changed();
    return operatorIncident(incident, this.knownComponents());
  }

  /** Takes back a component's current failure, with its downtime. The caller has just overridden the component. */
  withdrawFailure(component: string, author: string, now: number): void {
    const { history, store } = this.sources;
    const since = history.componentStates().get(component)?.failure?.since ?? now;
    const reports = store.incidents.values().filter((incident) => reportsFailure(incident, component, since));
    const periods = reports.flatMap(({ monitored }) => monitored.filter((period) => period.component === component));
    const start = Math.min(since, ...periods.flatMap(({ start, end }) => (end ? [] : Date.parse(start))));
    for (const incident of reports) this.save(withdrawComponent(incident, component, author, now), true, now);
    // The step ends the failing span now. Left to the next one, a second of the outage would stay.
    this.evaluator.commit(now);
    history.clearFailures([component], { start, end: now }, now);
  }

  private knownComponents() {
    return byComponentId(this.evaluator.current(Date.now()).components);
  }

  private stored(id: string): StoredIncident {
    const incident = this.sources.store.incidents.all().get(id);
    if (!incident) throw notFound(`There is no incident "${id}".`);
    return incident;
  }

  private save(edited: StoredIncident, notify: boolean, now: number): OperatorIncident {
    if (JSON.stringify(edited).length > LARGEST_INCIDENT)
      throw conflict("This incident is full. Shorten its updates, or open a new one.");
    const { store, outbox } = this.sources;
    const { components } = this.evaluator.current(now);
    const before = store.incidents.all().get(edited.id);
    checkRetention(edited, before, now, this.context.config.retention);
    const added = components.filter(({ id }) => edited.components.includes(id) && !before?.components.includes(id));
    const incident = isOpen(edited) ? withCause(edited, added, now) : edited;
    this.context.transaction(() => {
      if (notify) outbox.enqueue(announceIncident(incident, before, components), now);
      store.incidents.put(incident.id, incident);
    });
    this.context.changed();
    return operatorIncident(incident, byComponentId(components));
  }
}
