import {
  LANDING_KINDS,
  type SentStates,
  type StateChanges,
  type StateUpdate,
  stateChangesOf,
} from "../../shared/applications/updates.ts";
import type { Inventory } from "../../shared/resources/inventory.ts";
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
  first(changed: ReadonlyMap<string, unknown>, previousAt: number | undefined): StateUpdate | undefined {
    const isQuiet = previousAt !== undefined && !LANDING_KINDS.some((kind) => changed.has(kindKey(kind)));
    return isQuiet ? { unchangedSince: previousAt } : this.begin(() => true);
  }

  /** What to send to a Journal that has this version and is not caught up. */
  next(version: string | undefined): StateChanges | undefined {
    const continues = this.sent !== undefined && this.sent.version === version;
    return continues ? this.take() : this.begin((stored) => stored === version);
  }

  /** Call it once the Journal is caught up. If this is never reached, the versions differ, and all is sent again. */
  acknowledge(): void {
    if (this.sent && this.sent.version !== this.storedVersion)
      putLong(this.kv, KEY, { version: this.sent.version, digests: this.digests } satisfies SentStates);
  }

  private begin(journalHas: (version: string) => boolean): StateChanges | undefined {
    const { cluster, config } = this.context;
    const stored = getLong<SentStates>(this.kv, KEY);
    const base = stored && journalHas(stored.version) ? stored : undefined;
    this.storedVersion = stored?.version;
    this.digests = base?.digests ?? {};
    const read = { inventory: this.inventory, cluster: cluster.name, clusters: config.clusters };
    this.parts = stateChangesOf(read, base?.version, this.digests);
    return this.take();
  }

  private take(): StateChanges | undefined {
    this.sent = this.parts?.next().value;
    return this.sent;
  }
}
