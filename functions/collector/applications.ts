import {
  LANDING_KINDS,
  linksAffectedBy,
  type SentStates,
  type StateChanges,
  type StateUpdate,
  stateChangesOf,
} from "../../shared/applications/updates.ts";
import type { Changes, Inventory } from "../../shared/resources/inventory.ts";
import { kindKey } from "../../shared/resources/kind.ts";
import { getLong, putLong } from "../long-values.ts";
import type { CollectorContext } from "./context.ts";

const KEY = "sentStates";

/** Keeps the Journal's copy of this cluster's workloads current, by sending only the states that changed. */
export class StateSender {
  private parts: Generator<StateChanges> | undefined;
  private digests: SentStates["digests"] = {};
  private sent: StateChanges | undefined;
  private storedVersion: string | undefined;

  constructor(
    private readonly context: CollectorContext,
    private readonly kv: SyncKvStorage,
    private readonly inventory: Inventory,
  ) {}

  /** `changed` has the keys of the kinds that changed since the read at `previousAt`. */
  first(changed: ReadonlySet<string>, changes: Changes, previousAt?: number): StateUpdate | undefined {
    const kinds = LANDING_KINDS.filter((kind) => changed.has(kindKey(kind)));
    if (previousAt !== undefined && kinds.length === 0) return { unchangedSince: previousAt };

    const stored = this.load();
    const wasWatched = kinds.every((kind) => changes.continuity(kind) === "watched");
    if (!stored || previousAt === undefined || !wasWatched) return this.begin(stored);
    const part = this.begin(stored, linksAffectedBy(changes, this.inventory));
    // If this does not bring the Journal up to date, what follows must look at every object.
    this.parts = undefined;
    return part && { ...part, since: previousAt };
  }

  /** What to send to a Journal that has this version and is not caught up. */
  next(version: string | undefined): StateChanges | undefined {
    if (version !== undefined && this.sent?.version === version)
      return this.parts ? this.take() : this.begin({ version, digests: this.digests });
    const stored = this.load();
    return this.begin(stored?.version === version ? stored : undefined);
  }

  /** Call it once the Journal is caught up. If this is never reached, the versions differ, and all is sent again. */
  acknowledge(): void {
    if (this.sent && this.sent.version !== this.storedVersion)
      putLong(this.kv, KEY, { version: this.sent.version, digests: this.digests } satisfies SentStates);
  }

  private load(): SentStates | undefined {
    const stored = getLong<SentStates>(this.kv, KEY);
    this.storedVersion = stored?.version;
    return stored;
  }

  private begin(base: SentStates | undefined, only?: ReadonlySet<string>): StateChanges | undefined {
    const { cluster, config } = this.context;
    this.digests = base?.digests ?? {};
    const read = { inventory: this.inventory, cluster: cluster.name, clusters: config.clusters, only };
    this.parts = stateChangesOf(read, base?.version, this.digests);
    return this.take();
  }

  private take(): StateChanges | undefined {
    this.sent = this.parts?.next().value;
    return this.sent;
  }
}
