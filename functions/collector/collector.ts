import { DurableObject } from "cloudflare:workers";
import { hasDirectAccess } from "../../shared/config/config.ts";
import { DomainError } from "../../shared/lib/errors.ts";
import { SECOND } from "../../shared/lib/time.ts";
import { kindsWith } from "../../shared/resources/registry.ts";
import { CacheWriter, capacityKey } from "../cache/kv.ts";
import { configOf, type Env } from "../env.ts";
import { logError } from "../log.ts";
import { migrate } from "../migrate.ts";
import { AgentSockets } from "./agent/sockets.ts";
import { Capacity } from "./capacity.ts";
import type { CollectorContext, Observed } from "./context.ts";
import { COLLECTOR_MIGRATIONS } from "./migrations.ts";
import { Planning } from "./planning.ts";
import { refreshCluster } from "./refresh.ts";
import { Resources } from "./resources.ts";
import { Spacing } from "./spacing.ts";
import { RecordStore } from "./store.ts";
import { storedInventory } from "./sync.ts";

/** Long enough for a burst of webhooks to end, and for the controller to write what they announced. */
const DEBOUNCE = 2 * SECOND;
/** The shortest gap between two refreshes, for a cluster that takes longer than `refresh` to read. */
const SHORTEST_GAP = 100;

const spacing = new Spacing();

/** An alarm may wake an object without the name that it was called by, as it does after a restart. */
function nameOf({ id, storage }: DurableObjectState): string {
  const stored = storage.kv.get<string>("name");
  if (stored === undefined && id.name !== undefined) storage.kv.put("name", id.name);
  return stored ?? id.name ?? "";
}

/** Watches one cluster, whose name is this object's. It keeps nothing in memory between alarms. */
export class Collector extends DurableObject<Env> {
  private readonly name: string;
  private readonly cache: CacheWriter;
  private readonly agents = new AgentSockets(this.ctx);
  private running: Promise<void> | undefined;
  private queued: Promise<void> | undefined;

  constructor(ctx: DurableObjectState, env: Env) {
    super(ctx, env);
    migrate(ctx.storage, COLLECTOR_MIGRATIONS);
    this.name = nameOf(ctx);
    this.cache = new CacheWriter(env.CACHE, capacityKey(this.name));
  }

  get capacity() {
    return new Capacity(this.context());
  }

  get planning() {
    return new Planning(this.context());
  }

  get resources() {
    return new Resources(this.context());
  }

  /** Makes sure that a refresh begins within `delay`. Several calls cause only one. */
  async refreshSoon(delay = DEBOUNCE): Promise<void> {
    const due = Date.now() + delay;
    const alarm = await this.ctx.storage.getAlarm();
    if (alarm === null || alarm > due) await this.ctx.storage.setAlarm(due);
  }

  /** A refresh that is under way may have missed the caller's change, so callers share the one after it. */
  refreshNow(): Promise<void> {
    if (!this.running) return this.refresh();
    const next = () => {
      this.queued = undefined;
      return this.refresh();
    };
    this.queued ??= this.running.then(next, next);
    return this.queued;
  }

  /** Forgets a cluster that has left the config. */
  async retire(): Promise<void> {
    await this.cache.delete();
    await this.ctx.storage.deleteAlarm();
    await this.ctx.storage.deleteAll();
  }

  /** An agent's WebSocket handshake. */
  override async fetch(request: Request): Promise<Response> {
    const response = this.agents.accept(request);
    if (response.webSocket) await this.refreshSoon();
    return response;
  }

  override webSocketMessage(socket: WebSocket, message: string | ArrayBuffer): void {
    this.agents.receive(socket, message);
  }

  /** The refresh reads again whatever was cut short, or reports that no agent is left. */
  override webSocketClose(socket: WebSocket): Promise<void> {
    this.agents.drop(socket);
    return this.refreshSoon();
  }

  override webSocketError(socket: WebSocket): Promise<void> {
    return this.webSocketClose(socket);
  }

  override async alarm(): Promise<void> {
    if (!this.cluster()) return this.retire();
    await this.awaitTurn();
    const startedAt = Date.now();
    await (this.running ?? this.refresh()).catch((error) => logError("refresh_failed", error, { cluster: this.name }));
    // Counted from the start, because the API server keeps only about 75 s of history to watch.
    await this.refreshSoon(Math.max(SHORTEST_GAP, startedAt + configOf(this.env).refresh - Date.now()));
  }

  private async awaitTurn(): Promise<void> {
    const { refresh, clusters } = configOf(this.env);
    const delay = spacing.delay(Date.now(), refresh, clusters.length);
    if (delay === 0) return;
    await scheduler.wait(delay);
    // The refresh that begins here answers whoever asked for one during the wait.
    if ((await this.ctx.storage.getAlarm()) !== null) await this.ctx.storage.setAlarm(Date.now() + refresh);
  }

  private refresh(): Promise<void> {
    this.running = refreshCluster(this.context(), this.ctx.storage, this.env, this.cache, this.agents).finally(() => {
      this.running = undefined;
    });
    return this.running;
  }

  private cluster() {
    return configOf(this.env).clusters.find((cluster) => cluster.name === this.name && hasDirectAccess(cluster));
  }

  private context(): CollectorContext {
    const cluster = this.cluster();
    if (!cluster) throw new DomainError("not_found", `No cluster named "${this.name}" is connected.`);
    return { sql: this.ctx.storage.sql, config: configOf(this.env), cluster, observed: () => this.observed() };
  }

  private observed(): Observed {
    const kinds = kindsWith(configOf(this.env).resources);
    const store = new RecordStore(this.ctx.storage, kinds);
    const { state } = store;
    const { asOf, version, error = "The first read is under way. Try again shortly." } = state.report ?? {};
    if (asOf === undefined) throw new DomainError("not_observed", `"${this.name}" has never been read. ${error}`);
    return { asOf, version, inventory: storedInventory(kinds, state, store) };
  }
}
