import * as z from "zod";
import type { ComponentConfig, ObjectTarget } from "../../shared/config/config.ts";
import type { HttpCheck } from "../../shared/config/schema.ts";
import type { ResourceRef } from "../../shared/kubernetes/object.ts";
import { kindKey } from "../../shared/resources/kind.ts";
import { sendRequest } from "../kube/connection.ts";
import { type Diagnosis, fault, note, ok } from "./finding.ts";
import type { Get, ServedKind } from "./permissions.ts";
import { replyOf, unanswered } from "./reply.ts";

export interface Reader {
  get: Get;
  kinds?: Map<string, ServedKind>;
}

export const TRUST_IT = "Use a certificate from a public CA. On this machine, NODE_EXTRA_CA_CERTS also works.";

export async function checkComponent(
  { name, targets, discover }: ComponentConfig,
  readers: Map<string, Reader>,
): Promise<Diagnosis[]> {
  if (targets.length === 0 && !discover)
    return [note(name, "It has no targets, so it is unknown outside incidents and maintenance.")];
  return Promise.all(
    targets.map((target) => ("http" in target ? checkUrl(name, target) : checkObject(name, target, readers))),
  );
}

export async function checkUrl(step: string, check: HttpCheck): Promise<Diagnosis> {
  const { http, expect, timeout } = check;
  try {
    const status = await finalStatus(new URL(http), check, AbortSignal.timeout(timeout));
    // The rest of the URL may hold a key.
    const text = `${new URL(http).host} answers with HTTP ${status}`;
    const isUp = expect ? expect.includes(status) : status >= 200 && status < 300;
    return isUp
      ? ok(step, `${text}.`)
      : fault(step, `${text}, which counts as down. If that is normal, add it to expect.`);
  } catch (error) {
    const failure = unanswered(error, http, TRUST_IT);
    return fault(step, `${failure.step}: ${failure.text}`);
  }
}

/** Like the Worker, follows a few redirects within the origin. */
async function finalStatus(url: URL, check: HttpCheck, signal: AbortSignal, redirects = 5): Promise<number> {
  const response = await sendRequest(url, { headers: { "User-Agent": "fleetlamp", ...check.headers }, signal });
  const { status, headers } = await replyOf(response, { skipBody: true });
  const isRedirect = status >= 300 && status < 400 && !check.expect?.includes(status);
  const next = isRedirect && headers.location ? new URL(headers.location, url) : undefined;
  return next?.origin === url.origin && redirects > 0 ? finalStatus(next, check, signal, redirects - 1) : status;
}

async function checkObject(step: string, { ref, clusters, minUp = 1 }: ObjectTarget, readers: Map<string, Reader>) {
  const label = `${ref.kind} ${ref.namespace ? `${ref.namespace}/` : ""}${ref.name}`;
  const results = await Promise.all(clusters.map((cluster) => lookUp(ref, readers.get(cluster))));
  const where = (result: Presence) => clusters.filter((_, index) => results[index] === result);
  const [found, unread] = [where("found"), where("unread")];

  if (found.length >= minUp) return ok(step, `${label} is in ${found.join(", ")}.`);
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

/** By a list, because the role may not get single objects. */
async function lookUp(ref: ResourceRef, reader: Reader | undefined): Promise<Presence> {
  if (!reader?.kinds) return "unread";
  const served = reader.kinds.get(kindKey(ref));
  if (!served) return "unserved";
  const query = new URLSearchParams({ fieldSelector: `metadata.name=${ref.name.replace(/[\\,=]/g, "\\$&")}` });
  const scope = served.namespaced && ref.namespace ? `/namespaces/${encodeURIComponent(ref.namespace)}` : "";
  const reply = await reader.get(`${served.base}${scope}/${served.plural}?${query}`).catch(() => undefined);
  const list = List.safeParse(reply?.body).data;
  if (!list) return "unread";
  return list.items?.some(({ metadata }) => metadata.name === ref.name && metadata.namespace === ref.namespace)
    ? "found"
    : "absent";
}
