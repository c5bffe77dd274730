import { describe, expect, test } from "vitest";
import { conditions, detailOf, manifestsOf, read, verdictOf } from "../../support/resources.ts";

const deployment = manifestsOf("apps/v1", "Deployment", { replicas: 8 });
const statefulSet = manifestsOf("apps/v1", "StatefulSet", { replicas: 4 });
const daemonSet = manifestsOf("apps/v1", "DaemonSet");
const job = manifestsOf("batch/v1", "Job");
const cronJob = manifestsOf("batch/v1", "CronJob", { schedule: "30 2 * * *" });
const pod = manifestsOf("v1", "Pod", { nodeName: "n", containers: [{ name: "app" }] });

const out = { observedGeneration: 2, replicas: 8, updatedReplicas: 8, availableReplicas: 8 };
const timedOut = conditions("Progressing=False/ProgressDeadlineExceeded");
const revising = {
  observedGeneration: 2,
  readyReplicas: 4,
  updatedReplicas: 2,
  currentRevision: "a",
  updateRevision: "b",
};
const partition = (partition) => ({ updateStrategy: { type: "RollingUpdate", rollingUpdate: { partition } } });
const onDelete = { updateStrategy: { type: "OnDelete" } };
const spread = { observedGeneration: 2, desiredNumberScheduled: 5, updatedNumberScheduled: 5, numberAvailable: 5 };
const ran = { lastScheduleTime: "2027-03-10T02:30:00Z", lastSuccessfulTime: "2027-03-09T02:31:00Z" };
const waiting = (reason) => [{ name: "app", state: { waiting: { reason } } }];
const killed = [{ name: "app", lastState: { terminated: { exitCode: 137, reason: "OOMKilled" } } }];
const ready = { phase: "Running", ...conditions("Ready=True") };
const once = { restartPolicy: "Never" };
const kept = { "argocd.argoproj.io/ignore-restart-policy": "true" };

test.each([
  ["a rolled-out Deployment", deployment({}, out), "Healthy"],
  ["a Deployment scaled to zero", deployment({ replicas: 0 }, { observedGeneration: 2 }), "Healthy"],
  ["a paused Deployment, even past its deadline", deployment({ paused: true }, { ...out, ...timedOut }), "Suspended"],
  ["a Deployment past its deadline", deployment({}, { ...out, ...timedOut }), "Degraded"],
  [
    "a timed-out Deployment that was since edited",
    deployment({}, { ...out, ...timedOut, observedGeneration: 1 }),
    "Progressing",
  ],
  ["a Deployment with old replicas left", deployment({}, { ...out, replicas: 9 }), "Progressing"],
  ["a Deployment with nothing available", deployment({}, { ...out, availableReplicas: 0 }), "Progressing"],
  ["a Deployment being deleted", deployment({}, out, { deletionTimestamp: "2027-03-10T11:00:00Z" }), "Progressing"],
  ["a StatefulSet never observed", statefulSet({ replicas: 0 }, {}, { generation: undefined }), "Progressing"],
  ["a StatefulSet short of ready replicas", statefulSet(onDelete, { ...revising, readyReplicas: 3 }), "Progressing"],
  ["a StatefulSet short of its partition", statefulSet(partition(1), revising), "Progressing"],
  ["a StatefulSet at its partition", statefulSet(partition(2), revising), "Healthy"],
  ["a StatefulSet updated on delete", statefulSet(onDelete, revising), "Healthy"],
  ["a StatefulSet between revisions", statefulSet({}, revising), "Progressing"],
  ["a DaemonSet on every node", daemonSet({}, spread), "Healthy"],
  ["a DaemonSet mid-update", daemonSet({}, { ...spread, updatedNumberScheduled: 4 }), "Progressing"],
  ["a DaemonSet short of pods", daemonSet({}, { ...spread, numberAvailable: 4 }), "Progressing"],
  ["a DaemonSet updated on delete", daemonSet(onDelete, { ...spread, updatedNumberScheduled: 0 }), "Healthy"],
  ["a new Job", job(), "Progressing"],
  ["a complete Job", job({}, conditions("Complete=True")), "Healthy"],
  ["a failed Job", job({}, conditions("Suspended=False", "Failed=True")), "Degraded"],
  ["a suspended Job", job({}, conditions("Suspended=True")), "Suspended"],
  ["a resumed Job that still runs", job({}, { active: 1, ...conditions("Suspended=False") }), "Progressing"],
  ["a CronJob with no status", cronJob(), "Progressing"],
  ["a CronJob that has not run", cronJob({}, {}), "Healthy"],
  ["a CronJob whose latest run failed", cronJob({}, ran), "Degraded"],
  ["a CronJob whose latest run is active", cronJob({}, { ...ran, active: [{ name: "web-1" }] }), "Healthy"],
  ["a suspended CronJob", cronJob({ suspend: true }, ran), "Healthy"],
  ["a ready pod", pod({}, ready), "Healthy"],
  ["a pod that is starting", pod({}, { phase: "Running" }), "Progressing"],
  ["an unready pod that has crashed", pod({}, { phase: "Running", containerStatuses: killed }), "Degraded"],
  ["a pod that recovered from a crash", pod({}, { ...ready, containerStatuses: killed }), "Healthy"],
  ["a pod that cannot pull", pod({}, { phase: "Pending", containerStatuses: waiting("ErrImagePull") }), "Degraded"],
  [
    "a one-off pod that cannot pull",
    pod(once, { phase: "Pending", containerStatuses: waiting("ErrImagePull") }),
    "Progressing",
  ],
  [
    "a pod whose init container backs off",
    pod({}, { phase: "Pending", initContainerStatuses: waiting("CrashLoopBackOff") }),
    "Progressing",
  ],
  ["a running one-off pod", pod(once, ready), "Progressing"],
  ["a one-off pod marked as long-running", pod(once, ready, { annotations: kept }), "Healthy"],
  [
    "a Helm hook marked as long-running",
    pod(once, ready, { annotations: { ...kept, "helm.sh/hook": "test" } }),
    "Progressing",
  ],
  ["a pod that succeeded", pod(once, { phase: "Succeeded" }), "Healthy"],
  ["a pod that failed", pod(once, { phase: "Failed" }), "Degraded"],
  ["a pod in a new phase", pod({}, { phase: "Hibernating" }), "Unknown"],
])("%s", (_, object, health) => {
  const verdict = verdictOf(object);
  expect(verdict.health).toBe(health);
  if (health !== "Healthy") expect(verdict.message).toBeTruthy();
});

test("a crashed pod's reason names the container and how it ended", () => {
  const { message } = verdictOf(pod({}, { phase: "Running", containerStatuses: killed }));
  expect(message).toBe("Container app exited with code 137 (OOMKilled)");
});

test("a Deployment that a quota blocks says so", () => {
  const refusal = { conditions: [{ type: "ReplicaFailure", status: "True", message: "exceeded quota: compute" }] };
  expect(verdictOf(deployment({}, { ...out, updatedReplicas: 3, ...refusal })).message).toContain("exceeded quota");
});

describe("the replicas that a rollout may take away", () => {
  test.each([
    ["none at rest", deployment({}, out), undefined],
    ["a quarter by default", deployment({}, { ...out, updatedReplicas: 3 }), 2],
    ["none when recreating", deployment({ strategy: { type: "Recreate" } }, { ...out, updatedReplicas: 3 }), 0],
    ["none past the deadline", deployment({}, { ...out, updatedReplicas: 3, ...timedOut }), undefined],
    ["one of a StatefulSet", statefulSet(partition(0), revising), 1],
    ["none of a StatefulSet at its partition", statefulSet(partition(2), revising), undefined],
    [
      "a DaemonSet's share, rounded up",
      daemonSet(
        { updateStrategy: { rollingUpdate: { maxUnavailable: "30%" } } },
        { ...spread, updatedNumberScheduled: 1 },
      ),
      2,
    ],
  ])("%s", (_, object, expected) => {
    const { kind, record } = read(object);
    expect(kind.replicas(record).maxUnavailable).toBe(expected);
  });
});

test("a pod lists its ephemeral containers, with their target and state", () => {
  const debugged = pod(
    { ephemeralContainers: [{ name: "debug", image: "busybox", targetContainerName: "app", command: ["sh"] }] },
    { ...ready, ephemeralContainerStatuses: [{ name: "debug", state: { running: {} } }] },
  );
  expect(detailOf(debugged).containers).toEqual([
    { name: "app", role: "app" },
    { name: "debug", image: "busybox", role: "ephemeral", target: "app", state: "running" },
  ]);
});

test.each([
  [{}, "2027-03-11T02:30:00.000Z"],
  [{ timeZone: "Asia/Tokyo" }, "2027-03-10T17:30:00.000Z"],
  [{ schedule: "CRON_TZ=Asia/Tokyo 30 2 * * *" }, "2027-03-10T17:30:00.000Z"],
  [{ schedule: "@hourly" }, "2027-03-10T13:00:00.000Z"],
  [{ schedule: "0 0 1 * FRI" }, "2027-03-12T00:00:00.000Z"],
  [{ schedule: "0 0 ? * *" }, "2027-03-11T00:00:00.000Z"],
  [{ schedule: "5/20 * * * *" }, "2027-03-10T12:05:00.000Z"],
  [{ schedule: "0 0 30 2 *" }, undefined],
  [{ timeZone: "Mars/Olympus" }, undefined],
  [{ suspend: true }, undefined],
])("a CronJob with %o next runs at %s", (spec, nextRun) => {
  expect(detailOf(cronJob(spec, {})).nextRun).toBe(nextRun);
});
