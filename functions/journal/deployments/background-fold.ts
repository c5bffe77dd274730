import { fold } from "../../../shared/deployments/fold.ts";
import { SECOND } from "../../../shared/lib/time.ts";
import { logError } from "../../log.ts";
import type { JournalContext } from "../context.ts";
import type { DeploymentEvents } from "./events.ts";
import type { Landings } from "./landings.ts";
import type { DeploymentRecords } from "./records.ts";

/** Other calls to the Journal wait while it folds, so it stops for them after about this many events. */
const EVENTS_A_SLICE = 2000;

/** In milliseconds, about ten times what folding an event takes. It leaves a burst of webhooks most of the time. */
const REST_AN_EVENT = 0.5;

/** Keeps the deployment records and their landings up to date, outside the calls that store or read them. */
export class BackgroundFold {
  private done = Promise.resolve();
  private scheduled = false;
  private restUntil = 0;
  private generation = 0;

  constructor(
    private readonly context: JournalContext,
    private readonly events: DeploymentEvents,
    private readonly records: DeploymentRecords,
    private readonly landings: Landings,
  ) {}

  schedule(): void {
    if (this.scheduled) return;
    this.scheduled = true;
    this.done = this.run();
    this.done.catch((error) => logError("fold_failed", error));
  }

  /** Resolves once every event stored so far is in the records, including those of an import. */
  finished(): Promise<void> {
    if (this.generation !== this.context.generation()) this.schedule();
    return this.done;
  }

  private async run(): Promise<void> {
    try {
      await scheduler.wait(Math.min(SECOND, Math.max(0, this.restUntil - Date.now())));
      let total = 0;
      for (;;) {
        const { folded, finished } = this.context.transaction(() => this.foldSlice(Date.now()));
        total += folded;
        if (finished) break;
        await scheduler.wait(0);
      }
      this.generation = this.context.generation();
      this.restUntil = Date.now() + total * REST_AN_EVENT;
    } finally {
      this.scheduled = false;
    }
  }

  private foldSlice(now: number) {
    const touched: number[][] = [];
    let folded = 0;
    while (folded < EVENTS_A_SLICE) {
      const scope = this.events.takeBacklog();
      if (!scope) break;
      const events = this.events.tidy(scope, now);
      const replaced = this.records.replace(scope, fold(events));
      touched.push(replaced.touched);
      for (const record of replaced.changedLatest) this.landings.follow(record, now);
      folded += Math.max(1, events.length);
    }
    this.records.relink(touched.flat());
    // Landings wait for the whole fold, which may yet show that a deployment is a duplicate or a child.
    return { folded, finished: folded < EVENTS_A_SLICE && this.landings.checkSlice(now) };
  }
}
