import { digest } from "../../../../shared/lib/hash.ts";
import { DAY, MINUTE } from "../../../../shared/lib/time.ts";
import { type Manifest, timestamp } from "../../kubernetes/manifest.ts";
import { condition, makePod, makeReplicaSet, ownerMetadata, podSpec } from "../../objects.ts";
import type { DemoCluster } from "../../world/cluster.ts";
import { generalNode } from "../../world/nodes.ts";

const NAME = "wishlist";
const REPLICAS = 5;
const LABELS = { "app.kubernetes.io/name": NAME };
const STEPS = [
  { setWeight: 20 },
  { pause: { duration: "1m" } },
  { setWeight: 40 },
  { analysis: { templates: [{ templateName: "error-rate" }] } },
  { setWeight: 80 },
  { pause: { duration: "1m" } },
];

/** The steps at which a release pauses for a minute, and how many pods are new by then. */
const STAGES = [
  { step: 1, updated: 1, phase: "Paused", reason: "RolloutPaused", message: "CanaryPauseStep" },
  {
    step: 3,
    updated: 2,
    phase: "Progressing",
    reason: "ReplicaSetUpdated",
    message: "Running the analysis error-rate",
  },
  { step: 5, updated: 4, phase: "Paused", reason: "RolloutPaused", message: "CanaryPauseStep" },
  { step: 6, updated: REPLICAS, phase: "Healthy", reason: "NewReplicaSetAvailable", message: undefined },
] as const;

const shapeOf = (revision: number) => ({
  namespace: "shop",
  image: `registry.example.com/shop/${NAME}:1.${revision}.0`,
});
const hashOf = (revision: number) => digest([NAME, revision], 10);

/** An Argo Rollout with its ReplicaSets and pods, which goes through its steps and then takes the next release. */
export class Canary {
  private minutes = 0;
  private releasedAt: number;
  private shown: Manifest[] = [];

  constructor(
    private readonly cluster: DemoCluster,
    private readonly startedAt: number,
  ) {
    this.releasedAt = startedAt - MINUTE;
    this.show(startedAt);
  }

  advance(now: number): void {
    if (++this.minutes % STAGES.length === 0) this.releasedAt = now;
    this.show(now);
  }

  private show(now: number): void {
    const revision = 12 + Math.floor(this.minutes / STAGES.length);
    const stage = STAGES[this.minutes % STAGES.length] ?? STAGES[0];
    const top = this.rollout(revision, stage, now);
    const next = [
      top,
      ...this.pods(top, revision, stage.updated),
      ...this.pods(top, revision - 1, REPLICAS - stage.updated),
    ];
    const kept = new Set(next.map(({ metadata }) => metadata.name));
    this.cluster.api.apply(next);
    this.cluster.api.remove(this.shown.filter(({ metadata }) => !kept.has(metadata.name)));
    this.shown = next;
  }

  private rollout(revision: number, { step, updated, phase, reason, message }: (typeof STAGES)[number], now: number) {
    const isDone = phase === "Healthy";
    const annotations = { "rollout.argoproj.io/revision": String(revision) };
    const since = (time: number) => ({ lastTransitionTime: timestamp(time), lastUpdateTime: timestamp(time) });
    return {
      apiVersion: "argoproj.io/v1alpha1",
      kind: "Rollout",
      metadata: ownerMetadata("Rollout", NAME, {
        namespace: "shop",
        annotations,
        createdAt: this.startedAt - 60 * DAY,
      }),
      spec: {
        replicas: REPLICAS,
        selector: { matchLabels: LABELS },
        template: { metadata: { labels: LABELS }, spec: podSpec(NAME, shapeOf(revision)) },
        strategy: { canary: { steps: STEPS } },
      },
      status: {
        phase,
        message,
        observedGeneration: "1",
        replicas: REPLICAS,
        updatedReplicas: updated,
        readyReplicas: REPLICAS,
        availableReplicas: REPLICAS,
        currentStepIndex: step,
        currentPodHash: hashOf(revision),
        stableRS: hashOf(isDone ? revision : revision - 1),
        ...(phase === "Paused" && {
          controllerPause: true,
          pauseConditions: [{ reason: message, startTime: timestamp(now) }],
        }),
        conditions: [
          { ...condition("Completed", isDone, "RolloutCompleted"), ...since(isDone ? now : this.releasedAt) },
          { ...condition("Progressing", true, reason), ...since(now) },
        ],
      },
    };
  }

  private pods(top: Manifest, revision: number, replicas: number): Manifest[] {
    const name = `${NAME}-${hashOf(revision)}`;
    const meta = { ...shapeOf(revision), labels: LABELS };
    const owner = {
      ...makeReplicaSet(top, { ...meta, replicas }),
      metadata: ownerMetadata("ReplicaSet", name, { ...meta, owner: top }),
    };
    const pods = Array.from({ length: replicas }, (_, index) =>
      makePod(`${name}-${digest([name, index], 5)}`, {
        ...meta,
        owner,
        container: NAME,
        node: generalNode(this.cluster.site, index % 3).name,
      }),
    );
    return [owner, ...pods];
  }
}
