import { AsyncLocalStorage } from "node:async_hooks";

// Runs in workerd as it is written, so it holds no types. The Worker and its objects share this one isolate.

const blank = () => ({
  requests: 0,
  subrequests: { total: 0, byHost: {}, mostInOneInvocation: 0, queued: 0 },
  kv: { reads: 0, deletes: 0, writes: [], mostInOneInvocation: 0 },
  objects: {},
});

const blankObject = () => ({
  requests: 0,
  alarms: 0,
  activeMs: 0,
  rowsRead: 0,
  rowsWritten: 0,
  writtenByTable: {},
  largestRow: 0,
  mostParameters: 0,
});

let counts = blank();
let kvFails = false;
const invocation = new AsyncLocalStorage();

/** As on Cloudflare, six requests may wait for their headers. Others queue unsent, while their time limit runs. */
function sixConnections() {
  let free = 6;
  const queue = [];
  return async (send) => {
    if (free > 0) free--;
    else {
      counts.subrequests.queued++;
      await new Promise((resolve) => queue.push(resolve));
    }
    try {
      return await send();
    } finally {
      if (queue.length > 0) queue.shift()();
      else free++;
    }
  };
}

const invoke = (run, connections = sixConnections()) => invocation.run({ subrequests: 0, kv: 0, connections }, run);
const bytesOf = (value) => value?.byteLength ?? new TextEncoder().encode(String(value)).length;
const asJson = (value) => JSON.stringify(value, (_, part) => (part instanceof Map ? [...part] : part));

function objectCounts(name) {
  counts.objects[name] ??= blankObject();
  return counts.objects[name];
}

function spend(budget) {
  const spent = invocation.getStore();
  if (spent) counts[budget].mostInOneInvocation = Math.max(counts[budget].mostInOneInvocation, ++spent[budget]);
}

function countSubrequest(host) {
  spend("subrequests");
  counts.subrequests.total++;
  counts.subrequests.byHost[host] = (counts.subrequests.byHost[host] ?? 0) + 1;
}

const meteredFetch = (send) => (input, init) => {
  countSubrequest(new URL(input.url ?? input).host);
  const connections = invocation.getStore()?.connections;
  return connections ? connections(() => send(input, init)) : send(input, init);
};

function meteredKv(kv) {
  const operation =
    (method, count) =>
    async (...args) => {
      spend("kv");
      count(...args);
      if (kvFails) throw new Error(`KV ${method.toUpperCase()} failed: 503 Service Unavailable`);
      return kv[method](...args);
    };
  return {
    get: operation("get", () => counts.kv.reads++),
    delete: operation("delete", () => counts.kv.deletes++),
    put: operation("put", (key, value) => counts.kv.writes.push({ key, at: Date.now(), bytes: bytesOf(value) })),
  };
}

/** A call on a stub is one request, however deep its path. */
const meteredStub = (stub, name) =>
  new Proxy(() => {}, {
    get: (_, key) => (key === "then" ? undefined : meteredStub(stub[key], name)),
    apply(_, __, args) {
      countSubrequest("objects");
      objectCounts(name).requests++;
      return stub(...args);
    },
  });

const meteredNamespace = (namespace, prefix) => ({
  getByName: (name) => meteredStub(namespace.getByName(name), prefix + name),
});

const meteredEnv = (env) => ({
  ...env,
  CACHE: meteredKv(env.CACHE),
  JOURNAL: meteredNamespace(env.JOURNAL, ""),
  COLLECTOR: meteredNamespace(env.COLLECTOR, "collector/"),
  PROBER: meteredNamespace(env.PROBER, "prober/"),
  SUBSCRIBERS: meteredNamespace(env.SUBSCRIBERS, "subscribers/"),
  KUBE_BRIDGE: env.KUBE_BRIDGE && { fetch: meteredFetch((...args) => env.KUBE_BRIDGE.fetch(...args)) },
});

function after(target, method, observe) {
  const original = target[method].bind(target);
  target[method] = (...args) => {
    const result = original(...args);
    observe(result, ...args);
    return result;
  };
}

function meterStorage(storage, name) {
  function count(table, { rowsRead = 0, rowsWritten = 0 }, values = []) {
    const object = objectCounts(name);
    object.rowsRead += rowsRead;
    object.mostParameters = Math.max(object.mostParameters, values.length);
    if (rowsWritten === 0) return;
    object.rowsWritten += rowsWritten;
    object.writtenByTable[table] = (object.writtenByTable[table] ?? 0) + rowsWritten;
    const size = values.reduce((sum, value) => sum + bytesOf(value), 0);
    object.largestRow = Math.max(object.largestRow, size);
  }
  after(storage.sql, "exec", (cursor, query, ...values) => {
    const table = /(?:INTO|UPDATE|DELETE FROM)\s+(\w+)/i.exec(query)?.[1] ?? "schema";
    // A cursor's counts are complete only once its rows have been taken.
    queueMicrotask(() => count(table, cursor, values));
  });
  after(storage.kv, "get", () => count("kv", { rowsRead: 1 }));
  after(storage.kv, "put", (_, key, value) => count(`kv:${key}`, { rowsWritten: 1 }, [key, asJson(value)]));
  after(storage.kv, "delete", (_, key) => count(`kv:${key}`, { rowsWritten: 1 }));
  after(storage, "getAlarm", () => count("alarm", { rowsRead: 1 }));
  after(storage, "setAlarm", () => count("alarm", { rowsWritten: 1 }));
}

/** Duration is billed while any work is under way, and only once for work that overlaps. */
function activityOf(name) {
  let running = 0;
  let since = 0;
  const end = () => {
    if (--running === 0) objectCounts(name).activeMs += Date.now() - since;
  };
  return (work) => {
    if (running++ === 0) since = Date.now();
    Promise.resolve(work).then(end, end);
    return work;
  };
}

function meteredObject(Base, prefix, entries) {
  const activity = new WeakMap();
  // All of an object's invocations share its connections.
  const connections = new WeakMap();
  // An object that its alarm wakes after a restart is not told its name.
  const nameOf = ({ id }) => (prefix ? prefix + (id.name ?? id) : "journal");
  class Metered extends Base {
    constructor(ctx, env) {
      const name = nameOf(ctx);
      meterStorage(ctx.storage, name);
      activity.set(ctx, activityOf(name));
      connections.set(ctx, sixConnections());
      after(ctx, "waitUntil", (_, work) => activity.get(ctx)(work));
      super(ctx, meteredEnv(env));
    }
  }
  for (const method of ["alarm", ...entries]) {
    Metered.prototype[method] = function (...args) {
      if (method === "alarm") objectCounts(nameOf(this.ctx)).alarms++;
      return activity.get(this.ctx)(invoke(() => Base.prototype[method].apply(this, args), connections.get(this.ctx)));
    };
  }
  return Metered;
}

async function control({ reset, failKv = kvFails }) {
  const taken = counts;
  if (reset) counts = blank();
  kvFails = failKv;
  return Response.json(taken);
}

export function meter({ default: worker, Collector, Journal, Prober, Subscribers }) {
  globalThis.fetch = meteredFetch(fetch.bind(globalThis));
  return {
    Collector: meteredObject(Collector, "collector/", ["refreshNow"]),
    Journal: meteredObject(Journal, "", ["receive"]),
    Prober: meteredObject(Prober, "prober/", ["runChecks", "listParalus"]),
    Subscribers: meteredObject(Subscribers, "subscribers/", []),
    handlers: {
      async fetch(request, env, ctx) {
        if (new URL(request.url).pathname === "/__meter") return control(await request.json());
        counts.requests++;
        return invoke(() => worker.fetch(request, meteredEnv(env), ctx));
      },
      scheduled: (event, env, ctx) => invoke(() => worker.scheduled(event, meteredEnv(env), ctx)),
    },
  };
}
