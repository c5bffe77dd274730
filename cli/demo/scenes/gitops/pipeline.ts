import { HOUR, iso, MINUTE, SECOND } from "../../../../shared/lib/time.ts";
import { commit } from "../../gitops-objects.ts";
import type { DemoFleet } from "../../scene.ts";
import { chance, releaseTimes, type Sender, webhook } from "./sender.ts";

/** A CI job that deploys to staging, and says so with the generic body. */
export function pipelineRuns(fleet: DemoFleet): Sender {
  const post = webhook(fleet, "ci", "generic");
  const run = (startedAt: number, phase: string, at: number) =>
    post({
      id: Math.floor(startedAt / SECOND),
      application: "public-api",
      namespace: "shop",
      cluster: "staging",
      revision: commit("public-api", startedAt),
      actor: "release-pipeline",
      phase,
      committedAt: iso(startedAt - Math.round(10 + 200 * chance("review", startedAt)) * MINUTE),
      startedAt: iso(startedAt),
      at: iso(at),
      message: phase === "failed" ? "The smoke test got 500 from /v2/orders." : undefined,
    });
  /** A job that failed, and passed when someone ran it again. */
  const migration = (attempt: number, phase: string, at: number, message?: string) =>
    post({
      id: 4711,
      attempt,
      application: "order-migrations",
      cluster: "staging",
      revision: commit("order-migrations", 0),
      phase,
      at: iso(at),
      message,
    });
  let startedAt = fleet.startedAt;

  return {
    past: [
      ...releaseTimes("public-api", 0.7, fleet.startedAt).map((time) =>
        run(time, chance("fails", time) < 0.15 ? "failed" : "succeeded", time + 3 * MINUTE),
      ),
      migration(1, "failed", fleet.startedAt - 5 * HOUR, "The table orders was locked."),
      migration(2, "succeeded", fleet.startedAt - 4 * HOUR),
    ],
    tick({ cue, now }) {
      if (cue(3 * MINUTE, 15 * MINUTE)) startedAt = now;
      if (startedAt === now) return [run(startedAt, "running", now)];
      return cue(4 * MINUTE, 15 * MINUTE) ? [run(startedAt, "succeeded", now)] : [];
    },
  };
}
