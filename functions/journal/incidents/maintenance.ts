import { RpcTarget } from "cloudflare:workers";
import { type StoredWindow, scheduleOf } from "../../../shared/incidents/maintenance.ts";
import type {
  CancelQuery,
  MaintenanceInput,
  MaintenancePatch,
  MaintenanceUpdateInput,
  MaintenanceWindow,
  SkipInput,
} from "../../../shared/incidents/maintenance-model.ts";
import { type Occurrence, occurrencesOf } from "../../../shared/incidents/occurrences.ts";
import {
  checkWindowVersion,
  comingOf,
  describeWindow,
  nextOf,
  patchWindow,
  postProgress,
  restoreDate,
  skipDate,
} from "../../../shared/incidents/window-edits.ts";
import { groupBy } from "../../../shared/lib/collections.ts";
import { dateOf } from "../../../shared/lib/days.ts";
import { conflict, notFound } from "../../../shared/lib/errors.ts";
import { type Page, type PageQuery, paginate } from "../../../shared/lib/paging.ts";
import { iso } from "../../../shared/lib/time.ts";
import {
  announceMaintenance,
  type MaintenanceEvent,
  startsAndEnds,
} from "../../../shared/notifications/maintenance-announcements.ts";
import { type JournalContext, newId } from "../context.ts";
import type { Evaluator, Sources } from "../evaluator.ts";

/** Maintenance windows. One from the config takes updates and skips here, but is edited and removed only in the file. */
export class MaintenanceService extends RpcTarget {
  constructor(
    private readonly context: JournalContext,
    private readonly evaluator: Evaluator,
    private readonly sources: Sources,
  ) {
    super();
  }

  /** Soonest first, and then those that are over. */
  list(query: PageQuery): Page<MaintenanceWindow> {
    const now = Date.now();
    const byWindow = groupBy(this.occurrences(now).all, ({ window }) => window);
    const windows = this.sources.windows.all(now).map((each) => describeWindow(each, byWindow.get(each.id) ?? [], now));
    return paginate(windows, query, ({ next, id }) => `${next?.start ?? "over"}/${id}`);
  }

  get(id: string): MaintenanceWindow {
    const now = Date.now();
    return describeWindow(this.stored(id, now), this.own(id, now), now);
  }

  create({ notify = true, ...input }: MaintenanceInput): MaintenanceWindow {
    const now = Date.now();
    const window: StoredWindow = {
      ...input,
      id: newId(),
      components: this.evaluator.componentIds(input.components, now),
      timeZone: input.timeZone ?? this.context.config.timeZone,
      announce: input.announce ?? notify,
      origin: "api",
      version: 1,
      updatedAt: iso(now),
    };
    scheduleOf(window);
    return this.save(window, now, (own, following) =>
      notify ? [...eventFor("maintenance.scheduled", nextOf(own, now)), ...following] : [],
    );
  }

  patch(id: string, { notify, version, ...patch }: MaintenancePatch): MaintenanceWindow {
    const now = Date.now();
    const before = this.editable(id, now, version);
    const components = this.evaluator.componentIds(patch.components ?? before.components, now, before.components);
    const window = patchWindow(before, { ...patch, components }, now);
    const startBefore = nextOf(this.own(id, now), now)?.start;
    return this.save(window, now, (own, following) => {
      if (notify === false) return [];
      const next = nextOf(own, now);
      const isMoved = next?.start !== startBefore;
      return [...following, ...eventFor("maintenance.scheduled", notify || isMoved ? next : undefined)];
    });
  }

  /** An update that ends an occurrence is itself the message of that end. */
  update(id: string, input: MaintenanceUpdateInput): MaintenanceWindow {
    const now = Date.now();
    const window = postProgress(this.stored(id, now, input.version), this.own(id, now), input, now);
    return this.save(window, now, (own) => {
      const occurrence = own.find((each) => each.id === window.updates?.[0]?.occurrence);
      return input.notify ? eventFor("maintenance.updated", occurrence, input.body) : [];
    });
  }

  skipOccurrence(id: string, { date, version, notify }: SkipInput): MaintenanceWindow {
    const now = Date.now();
    const before = this.stored(id, now, version);
    const skipped = startingOn(date, before, comingOf(this.own(id, now), now));
    return this.save(skipDate(before, date, now, this.context.config.retention), now, () =>
      (notify ?? before.announce !== false) ? eventFor("maintenance.cancelled", skipped) : [],
    );
  }

  restore(id: string, date: string): MaintenanceWindow {
    const now = Date.now();
    const window = restoreDate(this.stored(id, now), date, now);
    return this.save(window, now, (own) =>
      window.announce === false ? [] : eventFor("maintenance.scheduled", startingOn(date, window, comingOf(own, now))),
    );
  }

  /** What has taken place stays on record. A window that is over has nothing left to cancel, so it is erased. */
  delete(id: string, { erase }: CancelQuery): MaintenanceWindow {
    const now = Date.now();
    const { windows } = this.sources;
    const window = this.editable(id, now);
    const own = this.own(id, now);
    const cancelled = window.announce === false ? undefined : comingOf(own, now)[0];
    const isSingleAndOver = own.length === 1 && !nextOf(own, now);
    this.context.transaction(() => {
      this.send(this.settle(now), now);
      windows.delete(id);
      this.send([...this.settle(now), ...eventFor("maintenance.cancelled", cancelled)], now);
      if (erase ?? isSingleAndOver) windows.eraseOccurrences(id);
    });
    this.context.changed();
    return describeWindow(window, [], now);
  }

  private occurrences(now: number) {
    const { windows } = this.sources;
    return occurrencesOf(windows.all(now), windows.occurrences(), now, this.context.config.retention);
  }

  private own(id: string, now: number): Occurrence[] {
    return this.occurrences(now).all.filter(({ window }) => window === id);
  }

  private stored(id: string, now: number, seenVersion?: number): StoredWindow {
    const window = this.sources.windows.all(now).find((each) => each.id === id);
    if (!window) throw notFound(`There is no maintenance window "${id}". It may have been removed.`);
    checkWindowVersion(window, seenVersion);
    return window;
  }

  private editable(id: string, now: number, seenVersion?: number): StoredWindow {
    const window = this.stored(id, now, seenVersion);
    if (window.origin === "config") throw conflict("This window comes from fleetlamp.yaml. Change it there.");
    return window;
  }

  /** `toSend` chooses the messages, given the window's occurrences and the starts and ends that follow from the write. */
  private save(
    window: StoredWindow,
    now: number,
    toSend: (own: Occurrence[], following: MaintenanceEvent[]) => MaintenanceEvent[],
  ): MaintenanceWindow {
    const answer = this.context.transaction(() => {
      // The past is stored first, as the window planned it before this write.
      this.send(this.settle(now), now);
      this.sources.windows.put(window);
      const following = this.settle(now);
      const own = this.own(window.id, now);
      this.send(toSend(own, following), now);
      return describeWindow(window, own, now);
    });
    this.context.changed();
    return answer;
  }

  /** Stores the occurrences that have started or ended, as the next step would. */
  private settle(now: number): MaintenanceEvent[] {
    const { windows } = this.sources;
    const { changed } = this.occurrences(now);
    const events = startsAndEnds(changed, windows.occurrences(), now);
    windows.record(changed);
    return events;
  }

  private send(events: readonly MaintenanceEvent[], now: number): void {
    for (const event of events)
      this.sources.outbox.enqueue(announceMaintenance(event, this.evaluator.current(now).components, now), now);
  }
}

const eventFor = (type: MaintenanceEvent["type"], occurrence?: Occurrence, news?: string): MaintenanceEvent[] =>
  occurrence ? [{ type, occurrence, news }] : [];

const startingOn = (date: string, { timeZone }: StoredWindow, own: readonly Occurrence[]) =>
  own.find(({ start }) => dateOf(Date.parse(start), timeZone) === date);
