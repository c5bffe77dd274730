import { digest } from "../../../shared/lib/hash.ts";
import { SECOND } from "../../../shared/lib/time.ts";
import { type PublicModel, publicModel } from "../../../shared/public/model.ts";
import { CacheWriter, PUBLIC_MODEL_KEY } from "../../cache/kv.ts";
import { fingerprintOf } from "../../env.ts";
import type { JournalContext } from "../context.ts";
import type { Evaluation, Evaluator, Sources } from "../evaluator.ts";

const RETRY_AFTER = 5 * SECOND;

/** Builds the public model, and keeps KV's copy of it current. */
export class Publisher {
  private readonly cache: CacheWriter;
  private readonly models = new WeakMap<Evaluation, PublicModel>();

  constructor(
    private readonly context: JournalContext,
    private readonly evaluator: Evaluator,
    private readonly sources: Sources,
  ) {
    this.cache = new CacheWriter(context.env.CACHE, PUBLIC_MODEL_KEY);
  }

  model(now: number): PublicModel {
    const evaluation = this.evaluator.current(now);
    const model = this.models.get(evaluation) ?? this.build(evaluation);
    this.models.set(evaluation, model);
    return model;
  }

  /** Writes when something has changed, and otherwise once a refresh, to show that nothing has. */
  async publish(now: number): Promise<void> {
    const { kv, config } = this.context;
    const model = this.model(now);
    const signature = signatureOf(model);
    const last = kv.get<{ signature: string; renewAt: number }>("published");
    if (last?.signature === signature && now < last.renewAt) return;
    kv.put("published", { signature, renewAt: Math.min(model.expiresAt, now + 0.9 * config.refresh) });
    if (await this.cache.write(model)) return;
    // KV still shows what it showed before, which may be greener than this.
    kv.delete("published");
    await this.context.wakeBy(Date.now() + RETRY_AFTER);
  }

  private build(evaluation: Evaluation): PublicModel {
    const { now, components, maintenance, nextChange } = evaluation;
    const { roster, ledger, polls } = this.sources;
    const observations = [
      ...[...roster.reports().values()].map(({ asOf }) => asOf),
      ...Object.values(polls.checks).map(({ at }) => at),
      polls.paralus().asOf,
    ];
    return publicModel({
      fingerprint: fingerprintOf(this.context.env),
      publishedAt: now,
      expiresAt: nextChange,
      observedAt: Math.max(0, ...observations.map((at) => at ?? 0)) || now,
      collectingUntil: roster.collectingUntil(now),
      components,
      maintenance,
      incidents: ledger.incidents.values(),
      historyOf: (id) => this.evaluator.historyOf(id, evaluation),
    });
  }
}

/** All that a visitor would notice, without the times that move on by themselves. */
const signatureOf = ({ fingerprint, components, incidents, maintenance }: PublicModel) =>
  digest([
    fingerprint,
    components.map(({ component, history }) => [component, history.length, history[0]?.start]),
    incidents.map(({ id, updatedAt }) => id + updatedAt),
    maintenance.map(({ id, updatedAt }) => id + updatedAt),
  ]);
