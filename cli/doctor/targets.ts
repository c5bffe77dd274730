import { once } from "node:events";
import { connect } from "node:net";
import * as z from "zod";
import type { ComponentConfig, ObjectTarget, Target } from "../../shared/config/config.ts";
import type { HttpCheck, NetworkCheck, TcpCheck } from "../../shared/config/schema.ts";
import { socketAddress } from "../../shared/config/sections/checks.ts";
import { type Endpoint, scopesOf } from "../../shared/connections/discovery.ts";
import { isExpected, requestCheck } from "../../shared/connections/http-check.ts";
import type { ResourceRef } from "../../shared/kubernetes/object.ts";
import { kindKey } from "../../shared/resources/kind.ts";
import { type CheckResult, timedResult } from "../../shared/status/checks.ts";
import { type Diagnosis, fault, note, ok } from "./diagnosis.ts";
import type { Get } from "./permissions.ts";
import { unanswered } from "./reply.ts";
import { sendFromNode } from "./transport.ts";

export interface Reader {
  get: Get;
  kinds?: Map<string, Endpoint>;
}

interface Clusters {
  /** Those that answered, by name. */
  readers: Map<string, Reader>;
  /** Those that only their agent can read. */
  withAgents: string[];
}

export const TRUST_IT = "Use a certificate from a public CA. On this machine, NODE_EXTRA_CA_CERTS also works.";

export async function checkComponent(
  { name, targets, discover, manual }: ComponentConfig,
  clusters: Clusters,
): Promise<Diagnosis[]> {
  if (manual) return [ok(name, "It is manual, so there is nothing to check.")];
  if (targets.length === 0 && !discover)
    return [note(name, "It has no targets, so the page shows it as unknown. Add targets, or set manual: true.")];
  return Promise.all(targets.map((target) => checkTarget(name, target, clusters)));
}

function checkTarget(step: string, target: Target, clusters: Clusters): Diagnosis | Promise<Diagnosis> {
  if ("http" in target) return checkUrl(step, target);
  if ("tcp" in target) return checkPort(step, target);
  if ("ref" in target) return checkObject(step, target, clusters);
  return note(
    step,
    `It is unknown until your job sends POST /hooks/${target.heartbeat}, with the secret as a bearer token.`,
  );
}

export async function checkUrl(step: string, check: HttpCheck): Promise<Diagnosis> {
  // Only the host is printed, because the rest of the URL may hold a key.
  const { host } = new URL(check.http);
  const start = Date.now();
  try {
    const { status, ...outcome } = await requestCheck(check, sendFromNode, AbortSignal.timeout(check.timeout));
    const result = timedResult(outcome, check, { start, end: Date.now() });
    const text = `${host} answers with HTTP ${status}`;
    if (result.up) return passed(step, text, result, check);
    if (result.up === undefined) return fault(step, `${host} counts as unknown. ${result.reason}.`);
    if (isExpected(status, check))
      return fault(step, `${host} counts as down. ${result.reason}. Compare its answer with contains and json.`);
    return fault(step, `${text}, which counts as down. If that is normal, add it to expect.`);
  } catch (error) {
    return failed(step, error, check.http);
  }
}

async function checkPort(step: string, check: TcpCheck): Promise<Diagnosis> {
  const { hostname = "", port = 0 } = socketAddress(check.tcp) ?? {};
  const start = Date.now();
  const socket = connect({ host: hostname.replace(/^\[|\]$/g, ""), port });
  try {
    await once(socket, "connect", { signal: AbortSignal.timeout(check.timeout) });
    const text = `${check.tcp} accepts a connection`;
    return passed(step, text, timedResult({ up: true, reason: text }, check, { start, end: Date.now() }), check);
  } catch (error) {
    return failed(step, error, `tcp://${check.tcp}`);
  } finally {
    socket.destroy();
  }
}

/** A slow answer is only a note, because this machine may be further from the service than Fleetlamp will be. */
const passed = (step: string, text: string, { slow, ms }: CheckResult, { slowAbove }: NetworkCheck) =>
  slow ? note(step, `${text} after ${ms} ms. Above ${slowAbove} ms it counts as degraded.`) : ok(step, `${text}.`);

function failed(step: string, error: unknown, address: string): Diagnosis {
  const failure = unanswered(error, address, TRUST_IT);
  return fault(step, `${failure.step}: ${failure.text}`);
}

async function checkObject(
  step: string,
  { ref, clusters, minUp = 1 }: ObjectTarget,
  { readers, withAgents }: Clusters,
) {
  const label = `${ref.kind} ${ref.namespace ? `${ref.namespace}/` : ""}${ref.name}`;
  const results = await Promise.all(clusters.map((cluster) => lookUp(ref, readers.get(cluster))));
  const where = (result: Presence) => clusters.filter((_, index) => results[index] === result);
  const [found, unread] = [where("found"), where("unread")];

  if (found.length >= minUp) return ok(step, `${label} is in ${found.join(", ")}.`);
  const behindAgents = unread.filter((cluster) => withAgents.includes(cluster));
  if (found.length + behindAgents.length >= minUp)
    return note(step, `${label} was not looked up in ${behindAgents.join(", ")}, which only an agent can read.`);
  if (found.length + unread.length >= minUp)
    return fault(step, `${label} cannot be looked up in ${unread.join(", ")}. Connect that first.`);
  if (found.length > 0)
    return fault(step, `${label} is only in ${found.join(", ")}, so minUp: ${minUp} cannot be met. Lower it.`);
  const remedy = results.includes("unserved")
    ? "Its kind is not installed there: check kind and group."
    : "Check its namespace and name.";
  return fault(step, `${label} matches nothing in ${clusters.join(", ")}. ${remedy}`);
}

type Presence = "found" | "absent" | "unserved" | "unread";

const List = z.object({
  items: z.array(z.object({ metadata: z.object({ name: z.string(), namespace: z.string().optional() }) })).nullable(),
});

/** Uses a list, because the role allows `list` and `watch` but not `get`. */
async function lookUp(ref: ResourceRef, reader: Reader | undefined): Promise<Presence> {
  if (!reader?.kinds) return "unread";
  const endpoint = reader.kinds.get(kindKey(ref));
  if (!endpoint) return "unserved";
  const query = new URLSearchParams({ fieldSelector: `metadata.name=${ref.name.replace(/[\\,=]/g, "\\$&")}` });
  const { path } = scopesOf(endpoint).find(({ namespace }) => namespace === ref.namespace) ?? endpoint;
  const reply = await reader.get(`${path}?${query}`).catch(() => undefined);
  const list = List.safeParse(reply?.body).data;
  if (!list) return "unread";
  return list.items?.some(({ metadata }) => metadata.name === ref.name && metadata.namespace === ref.namespace)
    ? "found"
    : "absent";
}
