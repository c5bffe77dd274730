import { buffer } from "node:stream/consumers";
import { listenOnLoopback, sendJson } from "../../cli/demo/loopback.ts";

const TOKEN = "MARKER-cloudflare-token";
const refusal = (code, message) => Object.assign(new Error(message), { code });

/** As much of Cloudflare's API as a deployment calls, for one account and its one Worker. Tests read and set its fields. */
export async function startFakeCloudflare() {
  const state = {
    isFree: false,
    // More than a page, so that a namespace created later is on the second.
    namespaces: Array.from({ length: 100 }, (_, index) => ({ id: `id-${index}`, title: `other-${index}` })),
    dnsRecords: [],
    worker: undefined,
  };

  function worker() {
    if (!state.worker) throw refusal(10007, "This Worker does not exist on your account.");
    return state.worker;
  }
  const subdomain = () => ({ enabled: worker().workersDev, previews_enabled: worker().workersDev });
  const conflicts = (origins) => origins.filter(({ hostname }) => state.dnsRecords.includes(hostname));

  const routes = {
    "GET /memberships": () => [{ account: { id: "acme", name: "Acme" } }],
    "GET /storage/kv/namespaces": ({ query }) => {
      const [page, size] = [query.get("page"), query.get("per_page")].map(Number);
      return state.namespaces.slice((page - 1) * size, page * size);
    },
    "POST /storage/kv/namespaces": async ({ body }) => {
      const { title } = await body.json();
      if (state.namespaces.some((each) => each.title === title)) throw refusal(10014, "That title is taken.");
      state.namespaces.push({ id: `id-${state.namespaces.length}`, title });
      return state.namespaces.at(-1);
    },
    "GET /workers/subdomain": () => ({ subdomain: "acme" }),
    "GET /workers/scripts": () => (state.worker ? [{ id: "fleetlamp", migration_tag: "v1" }] : []),
    "GET /workers/services/fleetlamp": () =>
      worker() && { default_environment: { script: { last_deployed_from: "wrangler", tag: "tag" } } },
    "GET /workers/services/fleetlamp/environments/production/routes": () => [],
    "GET /workers/domains/records": () => worker().domains.map((hostname) => ({ hostname })),
    "GET /settings": () => ({ bindings: worker().metadata?.bindings ?? [] }),
    "GET /deployments": () => worker() && { deployments: [] },
    "POST /assets-upload-session": () => ({ jwt: "complete", buckets: [] }),
    "PUT ": async ({ body }) => {
      const metadata = JSON.parse((await body.formData()).get("metadata"));
      if (state.isFree && metadata.limits) throw refusal(100328, "The Free plan has no CPU limits to set.");
      state.worker = { workersDev: false, domains: [], ...state.worker, metadata };
      return { id: "fleetlamp", deployment_id: "0".repeat(32), startup_time_ms: 1 };
    },
    "PUT /schedules": () => ({ schedules: [] }),
    "GET /subdomain": subdomain,
    "POST /subdomain": async ({ body }) => {
      worker().workersDev = (await body.json()).enabled;
      return subdomain();
    },
    "POST /domains/changeset": async ({ body }) => ({ updated: [], conflicting: conflicts(await body.json()) }),
    "PUT /domains/records": async ({ body }) => {
      const { origins, override_existing_dns_record } = await body.json();
      if (conflicts(origins).length > 0 && !override_existing_dns_record) throw refusal(100117, "It has a DNS record.");
      worker().domains = origins.map(({ hostname }) => hostname);
      state.dnsRecords = state.dnsRecords.filter((name) => !worker().domains.includes(name));
      return null;
    },
  };

  const server = await listenOnLoopback(async (request, response) => {
    const { pathname, searchParams: query } = new URL(request.url, "http://cloudflare");
    const name = `${request.method} ${pathname.replace(/^\/accounts\/acme(\/workers\/scripts\/fleetlamp)?/, "")}`;
    const body = new Response(await buffer(request), { headers: { "Content-Type": request.headers["content-type"] } });
    try {
      if (request.headers.authorization !== `Bearer ${TOKEN}`) throw refusal(10000, "Authentication error");
      if (!routes[name]) throw refusal(7003, `The fake has no route for ${name}`);
      sendJson(response, 200, { success: true, errors: [], messages: [], result: await routes[name]({ query, body }) });
    } catch ({ code, message }) {
      sendJson(response, code === 10007 ? 404 : 400, { success: false, errors: [{ code, message }], result: null });
    }
  });
  const env = { CLOUDFLARE_API_BASE_URL: server.url, CLOUDFLARE_API_TOKEN: TOKEN, WRANGLER_SEND_METRICS: "false" };
  return Object.assign(state, { env, stop: server.stop });
}
