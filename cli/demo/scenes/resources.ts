import { MINUTE, SECOND } from "../../../shared/lib/time.ts";
import type { Scene } from "../scene.ts";
import { autoscalers } from "./resources/autoscalers.ts";
import { Canary } from "./resources/canary.ts";
import { housekeeping, quota } from "./resources/housekeeping.ts";
import { certificates, traffic } from "./resources/traffic.ts";

/** The shop's other objects: autoscalers, gateways, quotas, jobs, and a canary that is usually rolling out. */
export const resources: Scene = ({ clusters, config, startedAt }) => {
  const { "prod-eu": eu, "prod-us": us, "prod-ap": ap, staging } = clusters;
  const shops = [eu, us, ap, staging];
  config.resources.push({ group: "cert-manager.io", kind: "Certificate" });
  for (const cluster of shops) {
    const isStaging = cluster === staging;
    cluster.api.apply(traffic(cluster, isStaging), certificates(isStaging), housekeeping(startedAt, isStaging));
  }

  const canary = new Canary(eu, startedAt);
  const follow = (now: number) => {
    for (const cluster of shops) cluster.api.apply(autoscalers(cluster, now), quota(cluster));
  };
  follow(startedAt);

  return {
    tick({ cue, now }) {
      if (cue(MINUTE, MINUTE)) canary.advance(now);
      if (cue(0, 15 * SECOND)) follow(now);
    },
  };
};
