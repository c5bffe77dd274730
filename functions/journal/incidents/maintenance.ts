import { RpcTarget } from "cloudflare:workers";
import {
  maintenanceAt,
  nextOf,
  type Occurrence,
  occurrencesOf,
  type StoredWindow,
  withNews,
  withNext,
} from "../../../shared/incidents/maintenance.ts";
import type {
  MaintenanceInput,
  MaintenancePatch,
  MaintenanceUpdateInput,
  MaintenanceWindow,
} from "../../../shared/incidents/maintenance-model.ts";
import { conflict, notFound } from "../../../shared/lib/errors.ts";
import { type Page, type PageQuery, paginate } from "../../../shared/lib/paging.ts";
import { iso } from "../../../shared/lib/time.ts";
import { announceMaintenance } from "../../../shared/notifications/announcements.ts";
import { type JournalContext, newId } from "../context.ts";
import type { Evaluator, Sources } from "../evaluator.ts";

/** Maintenance windows. Those from the config are listed here, and changed only there. */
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
    const windows = this.sources.store.windows(now).map((window) => withNext(window, now));
    return paginate(windows, query, ({ next, id }) => `${next?.start ?? "over"}/${id}`);
  }

  get(id: string): MaintenanceWindow {
    const now = Date.now();
    return withNext(this.stored(id, now), now);
  }

  create({ notify, ...input }: MaintenanceInput): MaintenanceWindow {
    const now = Date.now();
    const timeZone = input.timeZone ?? this.context.config.timeZone;
    const components = this.evaluator.componentIds(input.components, now);
    const window: StoredWindow = { ...input, components, timeZone, id: newId(), origin: "api", updatedAt: iso(now) };
    return this.save(window, now, notify === false ? undefined : nextOf(window, now));
  }

  patch(id: string, { notify, ...patch }: MaintenancePatch): MaintenanceWindow {
    const now = Date.now();
    const before = this.editable(id, now);
    const components = this.evaluator.componentIds(patch.components ?? before.components, now, before.components);
    const repeat = patch.repeat === null ? undefined : (patch.repeat ?? before.repeat);
    const body = patch.body === null ? undefined : (patch.body ?? before.body);
    const isMoved = patch.start !== undefined && patch.start !== before.start;
    const window = { ...before, ...patch, components, repeat, body, updatedAt: iso(now) };
    return this.save(window, now, (notify ?? isMoved) ? nextOf(window, now) : undefined);
  }

  update(id: string, input: MaintenanceUpdateInput): MaintenanceWindow {
    const now = Date.now();
    const window = withNews(this.editable(id, now), input, now);
    const updated = occurrencesOf([window], now).find((each) => each.id === window.updates[0]?.occurrence);
    return this.save(window, now, input.notify ? updated : undefined, input.body);
  }

  delete(id: string): MaintenanceWindow {
    const window = this.editable(id, Date.now());
    this.sources.store.maintenance.delete(id);
    this.context.changed();
    return window;
  }

  private stored(id: string, now: number): StoredWindow {
    const window = this.sources.store.windows(now).find((each) => each.id === id);
    if (!window) throw notFound(`There is no maintenance window "${id}". GET /api/maintenance lists them.`);
    return window;
  }

  private editable(id: string, now: number): StoredWindow {
    const window = this.stored(id, now);
    if (window.origin === "config") throw conflict("This window comes from fleetlamp.yaml. Change it there.");
    return window;
  }

  private save(window: StoredWindow, now: number, toAnnounce?: Occurrence, news?: string): MaintenanceWindow {
    // First, because it refuses a window whose time cannot be worked out.
    const answer = withNext(window, now);
    const { components } = this.evaluator.current(now);
    this.context.transaction(() => {
      this.sources.store.maintenance.put(window.id, window);
      if (toAnnounce)
        this.sources.outbox.enqueue(announceMaintenance(maintenanceAt(toAnnounce, now), components, news), now);
    });
    this.context.changed();
    return answer;
  }
}
