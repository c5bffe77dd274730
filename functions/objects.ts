import type { Collector } from "./collector/collector.ts";
import type { Env } from "./env.ts";
import type { Journal } from "./journal/journal.ts";
import type { Prober } from "./prober/prober.ts";
import type { Subscribers } from "./subscribers/subscribers.ts";

/** An object as its callers see it. The platform's own stub type gives up on models this deep. */
type Remote<T> = {
  [Key in keyof T]: T[Key] extends (...args: infer Args) => infer Result
    ? (...args: Args) => Promise<Awaited<Result>>
    : Remote<T[Key]>;
};

const remote = <T>(stub: unknown) => stub as Remote<T>;

export const journalOf = (env: Env) => remote<Journal>(env.JOURNAL.getByName("journal"));

export const collectorOf = (env: Env, cluster: string) => remote<Collector>(env.COLLECTOR.getByName(cluster));

export const proberOf = (env: Env, name: string) => remote<Prober>(env.PROBER.getByName(name));

export const subscribersOf = (env: Env) => remote<Subscribers>(env.SUBSCRIBERS.getByName("subscribers"));
