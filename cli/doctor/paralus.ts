import type { ParalusConfig } from "../../shared/config/config.ts";
import { isObject } from "../../shared/lib/collections.ts";
import { authHeaders } from "../../shared/paralus/auth.ts";
import { explainRefusal } from "../../shared/paralus/errors.ts";
import { type Diagnosis, fault, ok } from "./diagnosis.ts";
import { intercepted, replyOf, unanswered } from "./reply.ts";
import { TRUST_IT } from "./targets.ts";
import { sendFromNode } from "./transport.ts";

export async function checkParalus(paralus: ParalusConfig, timeout: number): Promise<Diagnosis[]> {
  try {
    return await Promise.all(paralus.projects.map((project) => checkProject(paralus, project, timeout)));
  } catch (error) {
    return [unanswered(error, paralus.url, TRUST_IT)];
  }
}

async function checkProject(paralus: ParalusConfig, project: string, timeout: number): Promise<Diagnosis> {
  const url = `${paralus.url}/infra/v3/project/${encodeURIComponent(project)}/cluster?limit=1`;
  const headers = new Headers({ Accept: "application/json", ...authHeaders(paralus) });
  const reply = await replyOf(await sendFromNode(url, { headers, signal: AbortSignal.timeout(timeout) }));
  if (!isObject(reply.body)) return intercepted(reply, "Paralus");
  if (reply.status === 200) return ok(`Project ${project}`, "The API key may list its clusters.");
  const refusal = explainRefusal({ method: "GET", project }, reply, Object.values(authHeaders(paralus)));
  return fault(`Project ${project}`, refusal.message);
}
