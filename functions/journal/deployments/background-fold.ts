import { type Checkpoint, canResume, eventsKeptBy, foldFrom } from "../../../shared/deployments/checkpoint.ts";
import { spentEvents } from "../../../shared/deployments/retention.ts";
import { SECOND } from "../../../shared/lib/time.ts";
import { logError } from "../../log.ts";
import type { JournalContext } from "../context.ts";
import { type CountedWork, letOthersRun, type SlicedWork } from "../slices.ts";
import { Checkpoints } from "./checkpoints.ts";
import type { DeploymentEvents } from "./events.ts";
import type { Landings } from "./landings.ts";
import type { DeploymentRecords } from "./records.ts";
import type { FoldScope } from "./scope.ts";
import type { DeploymentSummaries } from "./summaries.ts";

const COST_OF_A_SLICE = 1000;
const COST_OF_A_SCOPE = 20;
const COST_OF_FOLDING_ONE = 3;

/** In milliseconds for each unit of cost, several times what the work took. It leaves a burst of webhooks most of the time. */
const REST = 0.1;

/** The scope whose fold is spread over several slices. It has left the backlog, so a restart puts it back. */
const UNFINISHED_KEY = "folding";

/** Keeps the deployment records, their landings and their summaries up to date, outside the calls that store or read them. */
export class BackgroundFold {
  private readonly checkpoints: Checkpoints;
  private done = Promise.resolve();
  private scheduled = false;
  private restUntil = 0;
  private generation = 0;
  private summarisedChanges = 0;
  private current: FoldScope | undefined;

  constructor(
    private readonly context: JournalContext,
    private readonly events: DeploymentEvents,
    private readonly records: DeploymentRecords,
    private readonly landings: Landings,
    private readonly summaries: DeploymentSummaries,
    /** Resolves when no import is half applied. A fold of half of one could displace the landings that follow in it. */
    private readonly importsApplied: () => Promise<void>,
  ) {
    this.checkpoints = new Checkpoints(context.sql);
  }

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

  /** Folds each scope that has an event old enough to go. They take turns, so that a reader waits for one at most. */
  async sweep(now: number): Promise<void> {
    const swept = new Set<string>();
    for (const scopes of this.events.expiring(now)) {
      for (const scope of scopes.filter((each) => !swept.has(JSON.stringify(each)))) {
        swept.add(JSON.stringify(scope));
        await this.finished();
        this.checkpoints.delete(scope);
        this.events.requeue(scope);
        this.schedule();
      }
      await letOthersRun();
    }
  }

  private async run(): Promise<void> {
    try {
      await scheduler.wait(Math.min(SECOND, Math.max(0, this.restUntil - Date.now())));
      const work = this.slices();
      for (;;) {
        await this.importsApplied();
        const slice = this.context.transaction(() => work.next());
        if (slice.done) break;
        await letOthersRun();
      }
      this.generation = this.context.generation();
    } finally {
      this.scheduled = false;
    }
  }

  private *slices(): SlicedWork {
    const { kv } = this.context;
    const unfinished = kv.get<FoldScope>(UNFINISHED_KEY);
    if (unfinished) this.events.requeue(unfinished);
    let [noted, total, cost] = [unfinished, 0, 0];
    for (const step of this.steps()) {
      total += step;
      cost += step;
      if (cost < COST_OF_A_SLICE) continue;
      if (this.current && this.current !== noted) kv.put(UNFINISHED_KEY, this.current);
      noted = this.current ?? noted;
      cost = 0;
      yield;
    }
    if (noted) kv.delete(UNFINISHED_KEY);
    this.restUntil = Date.now() + total * REST;
  }

  /** Landings come after links, because the fold may yet show that a deployment is a duplicate or a child. */
  private *steps(): CountedWork {
    for (const _ of this.events.format1.moveEvents()) yield COST_OF_A_SLICE;
    for (;;) {
      this.current = this.events.takeBacklog();
      if (this.current) {
        yield* this.foldScope(this.current);
        yield COST_OF_A_SCOPE;
        continue;
      }
      const relinked = this.records.relinkNext();
      if (relinked !== undefined) yield relinked;
      else if (this.landings.checkSlice(Date.now()) && !this.addSummary()) return;
      else yield COST_OF_A_SLICE;
    }
  }

  /** False if none is missing. Looking reads many rows, so it waits for a change. The metrics are right without it. */
  private addSummary(): boolean {
    const changes = this.records.version + this.context.generation();
    if (changes === this.summarisedChanges) return false;
    if (this.summaries.addNext(Date.now())) return true;
    this.summarisedChanges = changes;
    return false;
  }

  private *foldScope(scope: FoldScope): CountedWork {
    const generation = this.context.generation();
    const checkpoint = this.checkpoints.get(scope);
    if (!checkpoint) this.checkpoints.delete(scope);
    const folded = yield* this.tidyAndFold(scope, checkpoint);
    if (!folded) {
      this.checkpoints.delete(scope);
      return yield* this.foldScope(scope);
    }
    const { records, next } = folded;
    yield* this.records.replace(scope, checkpoint?.cut ?? 0, records, (each) => this.landings.follow(each, Date.now()));
    // An event that arrived between two slices may lie before the new cut.
    if (next && !this.events.hasBacklog(scope) && generation === this.context.generation())
      this.checkpoints.put(scope, next);
  }

  /** Deletes the events that need not be kept, and folds the rest. Undefined if the checkpoint is not enough for that. */
  private *tidyAndFold(scope: FoldScope, checkpoint: Checkpoint | undefined) {
    const stored = yield* this.events.read(scope, checkpoint?.cut);
    if (checkpoint && !canResume(checkpoint, [...stored.keys()])) return undefined;
    const now = Date.now();
    const all = [...eventsKeptBy(checkpoint), ...stored.keys()];
    const spent = spentEvents(all, (event) => stored.get(event)?.receivedAt ?? now, now, checkpoint?.placements);
    this.events.delete(spent.flatMap((event) => stored.get(event)?.rowid ?? []));
    for (const event of spent) stored.delete(event);
    yield all.length;

    const work = foldFrom(checkpoint, [...stored.keys()]);
    for (;;) {
      const step = work.next();
      if (step.done) return step.value;
      yield COST_OF_FOLDING_ONE;
    }
  }
}
