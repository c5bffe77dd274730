import { createHmac } from "node:crypto";
import { resolveConfig } from "../../shared/config/config.ts";
import { withFamilies } from "../../shared/deployments/family.ts";
import { fold, toDeployment } from "../../shared/deployments/fold.ts";
import { pollEvents } from "../../shared/deployments/polled.ts";
import { eventIn } from "../../shared/deployments/receive.ts";
import { inventoryOf } from "./inventory.ts";

/** Seconds after a fixed moment, as milliseconds since the epoch. */
export const t = (seconds) => Date.UTC(2026, 5, 1) + seconds * 1000;

export const { clusters } = resolveConfig(
  { clusters: [{ name: "hub" }, { name: "prod-eu", aliases: ["eks-eu-1"] }, { name: "prod-us" }] },
  () => undefined,
);

const wire = (value) => JSON.parse(JSON.stringify(value));

export const sent = (type, body, { cluster, now = t(100_000) } = {}) =>
  [eventIn(wire(body), { type, cluster }, clusters, now)].filter(Boolean);

export const polled = (cluster, objects, now = t(100_000)) =>
  pollEvents({ inventory: inventoryOf(wire([objects].flat())), cluster, clusters, now });

/** Oldest first. */
export const deploymentsOf = (...events) =>
  wire(withFamilies(fold(events.flat(Number.POSITIVE_INFINITY))).map(toDeployment));

/** Posts as the sender of that type would, and gives the response with its parsed body. */
export async function deliver(url, { name, type, secret }, body) {
  const text = typeof body === "string" ? body : JSON.stringify(body);
  const headers =
    type === "flux"
      ? { "X-Signature": `sha256=${createHmac("sha256", secret).update(text).digest("hex")}` }
      : { Authorization: `Bearer ${secret}` };
  // Bytes, so that no Content-Type is sent: Argo CD sends none unless it is told to.
  const response = await fetch(`${url}/hooks/${name}`, { method: "POST", headers, body: Buffer.from(text) });
  return { status: response.status, body: await response.json() };
}

/** Follows the list's cursors to its end. */
export async function allDeployments(get, limit = 100) {
  const all = [];
  let cursor = "";
  do {
    const { items, page } = await get(`/api/deployments?limit=${limit}&cursor=${cursor}`);
    all.push(...items);
    cursor = page.nextCursor;
  } while (cursor);
  return all;
}

/** Runs sliced work with no pauses, and gives its result. */
export function toEnd(work) {
  for (;;) {
    const { done, value } = work.next();
    if (done) return value;
  }
}
