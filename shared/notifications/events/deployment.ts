import type { Deployment } from "../../deployments/model.ts";
import { abbreviated } from "../../deployments/revisions.ts";
import type { Description } from "./description.ts";

interface DeploymentNews {
  deployment: Deployment;
  /** The ids of the components that have one of its workloads as a target. */
  components: string[];
}

function describe({ deployment, components }: DeploymentNews, verb: string): Omit<Description, "tone" | "body"> {
  const { id, application, revisions, cluster = deployment.destination, actor = "" } = deployment;
  const what = [application, revisions.map(abbreviated).join(", ").slice(0, 200)].filter(Boolean).join(" ");
  return {
    headline: `${what} ${verb}${cluster === undefined ? "" : ` in ${cluster}`}`,
    facts: [["By", actor]],
    path: `/ops/deployments?id=${encodeURIComponent(id)}`,
    components,
  };
}

export function describeDeploymentFailed(news: DeploymentNews): Description {
  const { landing, message = "", phase } = news.deployment;
  return {
    ...describe(news, phase === "aborted" ? "was aborted" : "failed"),
    body: landing.state === "failed" ? (landing.reason ?? message) : message,
    tone: "minor",
  };
}

export const describeDeploymentLanded = (news: DeploymentNews): Description => ({
  ...describe(news, "landed"),
  body: "Every replica runs it and is available, after a deployment that had failed.",
  tone: "good",
});
