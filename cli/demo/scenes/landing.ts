import { HOUR, iso, MINUTE } from "../../../shared/lib/time.ts";
import type { Scene } from "../scene.ts";
import { webhook } from "./gitops/sender.ts";

const VERSION = "1.10.0";
const STEPS_TO_SETTLE = 10;

/**
 * A pipeline has released Accounts to three clusters, and says that each succeeded. In prod-us the new pods crash, and
 * the old ones go on serving. The release has not reached prod-ap.
 */
export const landing: Scene = (fleet) => {
  const post = webhook(fleet, "releases", "generic");
  const reports = (["staging", "prod-eu", "prod-us"] as const).map((name, wave) => {
    const cluster = fleet.clusters[name];
    const app = cluster.app("accounts");
    const image = app.spec.image.replace(/[^:]+$/, VERSION);
    const startedAt = fleet.startedAt - (40 - 12 * wave) * MINUTE;
    app.update({ image, brokenImage: name === "prod-us" ? image : undefined });
    for (let step = 0; step < STEPS_TO_SETTLE; step++) app.step(cluster, startedAt);
    return post({
      id: 5120,
      application: "accounts",
      cluster: name,
      revision: VERSION,
      phase: "succeeded",
      actor: "release-pipeline",
      committedAt: iso(fleet.startedAt - 3 * HOUR),
      startedAt: iso(startedAt),
      at: iso(startedAt + MINUTE),
    });
  });
  return {
    async start(instance) {
      for (const report of reports) await report(instance);
    },
  };
};
