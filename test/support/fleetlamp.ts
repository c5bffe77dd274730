import { vi } from "vitest";
import { startRuntime } from "./runtime.ts";

export const ADMIN_TOKEN = "admin-token-for-tests";
export const READ_TOKEN = "read-token-for-tests";

/** Retries an assertion until it holds. The limit is generous because it only matters when the test fails. */
export const eventually = (check, timeout = 60_000) => vi.waitFor(check, { timeout, interval: 200 });

export const modelNumber = ({ headers }) => Number(headers.get("Fleetlamp-Model"));

/** An HTTP client for a running Fleetlamp. Requests carry the admin token unless `token` is another, or null. */
export function clientOf(url, defaultToken = ADMIN_TOKEN) {
  async function request(method, path, { body, token = defaultToken, headers } = {}) {
    const isJson = body !== undefined && typeof body !== "string";
    const response = await fetch(url + path, {
      method,
      redirect: "manual",
      body: isJson ? JSON.stringify(body) : body,
      headers: {
        ...(token && { Authorization: `Bearer ${token}` }),
        ...(isJson && { "Content-Type": "application/json" }),
        ...headers,
      },
    });
    const text = await response.text();
    const json = text && /[/+]json/.test(response.headers.get("Content-Type") ?? "") ? JSON.parse(text) : undefined;
    return { status: response.status, headers: response.headers, text, json };
  }

  /** The body of a request that must succeed. */
  async function call(method, path, body, options) {
    const { status, text, json } = await request(method, path, { body, ...options });
    if (status >= 300) throw new Error(`${method} ${path} answered ${status}: ${text}`);
    return json ?? text;
  }

  return {
    url,
    request,
    call,
    get: (path) => call("GET", path),
    post: (path, body) => call("POST", path, body),
    /** As an anonymous visitor. */
    visit: (path) => call("GET", path, undefined, { token: null }),
    /** Waits until visitors are served the public model of that number, or a later one. A write's answer names one. */
    published: (number) =>
      eventually(async () => {
        const { headers } = await request("GET", "/api/status", { token: null });
        if (modelNumber({ headers }) < number) throw new Error(`Visitors still get model ${modelNumber({ headers })}.`);
      }),
    /** Catches up with a cluster, so that the next read shows what it holds now. */
    refresh: (cluster) => call("POST", `/api/clusters/${encodeURIComponent(cluster)}/refresh`),
    /** A component's status on the public page. */
    async statusOf(id) {
      const { components } = await call("GET", "/api/status", undefined, { token: null });
      return components.find((component) => component.id === id)?.status;
    },
  };
}

/** The built Worker in workerd. Damping is off unless `config` sets it. Give a `dataDir` to restart on the same data. */
export async function startFleetlamp({ config = {}, variables = {}, ...options } = {}, worker = undefined) {
  const runtime = await startRuntime(runtimeOptions({ config, variables, ...options }), worker);
  return { ...runtime, ...clientOf(runtime.url) };
}

export const runtimeOptions = ({ config = {}, variables = {}, ...options }) => ({
  config: { damping: { fail: "0s", recover: "0s" }, ...config },
  variables: { FLEETLAMP_ADMIN_TOKEN: ADMIN_TOKEN, FLEETLAMP_READ_TOKEN: READ_TOKEN, ...variables },
  ...options,
});
