import { byStart } from "../../../shared/incidents/occurrences.ts";
import type { Preview, Step } from "../../../shared/journal/state.ts";
import { digest } from "../../../shared/lib/hash.ts";
import { SECOND } from "../../../shared/lib/time.ts";
import type { Disclosures } from "../../../shared/public/disclosure.ts";
import { isTranslated, type PublicModel, publicModel } from "../../../shared/public/model.ts";
import { CacheWriter, PUBLIC_MODEL_KEY } from "../../cache/kv.ts";
import { fingerprintOf } from "../../env.ts";
import type { JournalContext } from "../context.ts";
import type { Evaluator, Sources } from "../evaluator.ts";
import { letOthersRun } from "../slices.ts";
import { modelJson } from "./model-json.ts";

const RETRY_AFTER = 5 * SECOND;

/** The model that was last sent to KV. */
interface Published {
  /** Absent in format 1. */
  number?: number;
  signature: string;
  renewAt: number;
}

/** Builds and numbers the public model, and keeps KV's copy of it current. */
export class Publisher {
  private readonly cache: CacheWriter<PublicModel>;
  private readonly disclosures: Disclosures = new WeakMap();
  private latest: PublicModel | undefined;

  constructor(
    private readonly context: JournalContext,
    private readonly evaluator: Evaluator,
    private readonly sources: Sources,
  ) {
    this.cache = new CacheWriter(context.env.CACHE, PUBLIC_MODEL_KEY, modelJson);
  }

  get number(): number {
    return this.context.kv.get<Published>("published")?.number ?? 0;
  }

  /** The model of the last step. Once that has expired, one is built from what a step would show. */
  model(now: number): PublicModel {
    if (!this.latest || now >= this.latest.expiresAt)
      this.latest = this.build(this.evaluator.current(now), this.number);
    return this.latest;
  }

  /**
   * Writes when something has changed, and otherwise once a refresh, to show that nothing has. Each write takes the
   * next number before this returns.
   */
  async publish(step: Step): Promise<void> {
    const { kv, config } = this.context;
    const last = kv.get<Published>("published");
    this.latest = this.build(step, last?.number ?? 0);
    const signature = signatureOf(this.latest);
    if (last?.signature === signature && step.now < last.renewAt) return;

    const number = this.latest.number + 1;
    const renewAt = Math.min(this.latest.expiresAt, step.now + 0.9 * config.refresh);
    const model = { ...this.latest, number };
    this.latest = model;
    kv.put("published", { number, signature, renewAt } satisfies Published);
    // With a year of record, writing the model takes as long as the step did.
    await letOthersRun();
    if (await this.cache.write(model)) return;
    // KV still holds the previous model, which may hide a failure, so the write is tried again soon.
    kv.put("published", { number: this.number, signature, renewAt: 0 } satisfies Published);
    await this.context.wakeBy(Date.now() + RETRY_AFTER);
  }

  private build(step: Preview, number: number): PublicModel {
    const { now, components, maintenance, nextChange } = step;
    const { roster, store, probing, responseTimes, windows } = this.sources;
    const observations = [
      ...[...roster.reports().values()].map(({ asOf }) => asOf),
      ...Object.values(probing.results).map(({ at }) => at),
      probing.paralus().asOf,
    ];
    const collectingUntil = Math.min(roster.collectingUntil(now), probing.collectingUntil(now));
    return publicModel({
      fingerprint: fingerprintOf(this.context.env),
      number,
      publishedAt: now,
      // Readers then ask for a newer model, so that an old copy alone does not fail /healthz.
      expiresAt: collectingUntil > now ? Math.min(nextChange, collectingUntil) : nextChange,
      observedAt: Math.max(0, ...observations.map((at) => at ?? 0)) || now,
      collectingUntil,
      translated: isTranslated(this.context.config),
      latencies: responseTimes.forPublic(now),
      components,
      maintenance: byStart([...windows.split(now).settled, ...maintenance]),
      incidents: store.incidents.values(),
      disclosures: this.disclosures,
      historyOf: this.evaluator.histories(step),
    });
  }
}

/** Changes whenever a visitor would notice a difference. It leaves out times that advance at every step. */
const signatureOf = ({ fingerprint, components, incidents, maintenance }: PublicModel) =>
  digest([
    fingerprint,
    components.map(({ component, history }) => [component, history.length, history[0]?.start]),
    incidents.map(({ id, updatedAt }) => id + updatedAt),
    maintenance.map(({ id, updatedAt }) => id + updatedAt),
  ]);
