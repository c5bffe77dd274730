import { MINUTE } from "../../../shared/lib/time.ts";
import { makeNamespace } from "../objects.ts";
import type { Scene } from "../scene.ts";
import { generalNode } from "../world/nodes.ts";

const CYCLE = 10 * MINUTE;

/**
 * Troubles that only operators see: a crash loop and a full quota in staging, and now and then a dead node. The other
 * scenes bring pending pods, an autoscaler at its maximum and a cluster that cannot be reached.
 */
export const attention: Scene = ({ clusters: { staging, analytics } }) => {
  const namespace = "previews";
  const image = "thumbnailer:0.9.0-rc1";
  staging.run({ name: "thumbnailer", namespace, image, replicas: 2, cpu: 50, memory: 64, crashing: true });
  const hard = { pods: "2" };
  staging.api.apply(makeNamespace(namespace), {
    apiVersion: "v1",
    kind: "ResourceQuota",
    metadata: { name: "previews", namespace },
    spec: { hard },
    status: { hard, used: hard },
  });

  const { name } = generalNode(analytics.site, 1);
  return {
    tick({ cue }) {
      if (cue(5 * MINUTE, CYCLE)) analytics.setNode(name, { ready: false });
      if (cue(8 * MINUTE, CYCLE)) analytics.setNode(name, { ready: true });
    },
  };
};
