import * as bundle from "./index.js";

// Runs in workerd as it is written, so it holds no types. The Worker and its objects share this one isolate.

let offset = 0;
let broken;
let refusals = 0;
/** By object: when the last alarm that has finished began. */
const woke = {};

const realNow = Date.now;
Date.now = () => realNow() + offset;

function refuse() {
  refusals++;
  return Promise.reject(new Error("Network connection lost."));
}
const deadStub = () => new Proxy(refuse, { get: (_, key) => (key === "then" ? undefined : deadStub()) });

function isBroken(env, part) {
  broken ??= JSON.parse(env.BROKEN);
  return broken.includes(part);
}

const riggedEnv = (env) => ({
  ...env,
  JOURNAL: { getByName: (name) => (isBroken(env, "journal") ? deadStub() : env.JOURNAL.getByName(name)) },
  PROBER: { getByName: (name) => (isBroken(env, "prober") ? deadStub() : env.PROBER.getByName(name)) },
  CACHE: Object.fromEntries(
    ["get", "put", "delete"].map((method) => [
      method,
      (...args) => (isBroken(env, `kv.${method}`) ? refuse() : env.CACHE[method](...args)),
    ]),
  ),
});

const rigged = (Base, kind) =>
  class extends Base {
    constructor(ctx, env) {
      const { storage } = ctx;
      const [get, set] = [storage.getAlarm.bind(storage), storage.setAlarm.bind(storage)];
      storage.getAlarm = () => get().then((time) => time && time + offset);
      storage.setAlarm = (time) => set(Math.max(1, time - offset));
      super(ctx, riggedEnv(env));
    }

    async alarm() {
      const startedAt = Date.now();
      if (isBroken(this.env, `${kind}.hang`)) await scheduler.wait(600_000);
      if (!isBroken(this.env, `${kind}.alarm`)) await super.alarm();
      woke[this.name ?? kind] = startedAt;
    }

    async rig({ pass, sql, put, get }) {
      const { storage } = this.ctx;
      const alarm = await storage.getAlarm();
      if (pass && alarm) await storage.setAlarm(alarm - pass);
      if (put) storage.kv.put(...put);
      const rows = sql && storage.sql.exec(...sql).toArray();
      return { alarm, rows, value: get && storage.kv.get(get), keys: [...storage.kv.list()].map(([key]) => key) };
    }
  };

export const Collector = rigged(bundle.Collector, "collector");
export const Journal = rigged(bundle.Journal, "journal");
export const Prober = rigged(bundle.Prober, "prober");
export const Subscribers = rigged(bundle.Subscribers, "subscribers");

async function control(env, { objects = [], ...orders }) {
  offset += orders.pass ?? 0;
  broken = orders.broken ?? broken;
  const now = Date.now();
  const stubOf = (name) =>
    (({ journal: env.JOURNAL, subscribers: env.SUBSCRIBERS })[name] ?? env.COLLECTOR).getByName(name);
  return Response.json({
    now,
    woke,
    refusals,
    results: await Promise.all(objects.map((name) => stubOf(name).rig(orders))),
  });
}

export default {
  async fetch(request, env, ctx) {
    if (new URL(request.url).pathname === "/__rig") return control(env, await request.json());
    return bundle.default.fetch(request, riggedEnv(env), ctx);
  },
  scheduled: (event, env, ctx) => bundle.default.scheduled(event, riggedEnv(env), ctx),
};
