import { expect, test } from "vitest";
import { RolloutDetail } from "../../../shared/resources/argo/rollout.ts";
import { conditions, detailOf, manifestsOf, read, verdictOf } from "../../support/resources.ts";

const steps = [{ setWeight: 20 }, { pause: { duration: 60 } }, { analysis: {} }, { setWeight: 60 }, { pause: {} }];
const canary = manifestsOf("argoproj.io/v1alpha1", "Rollout", { replicas: 6, strategy: { canary: { steps } } });
const blueGreen = manifestsOf("argoproj.io/v1alpha1", "Rollout", { replicas: 6, strategy: { blueGreen: {} } });
const replicaSet = manifestsOf("apps/v1", "ReplicaSet");
const routed = (trafficRouting) => ({ strategy: { canary: { steps, trafficRouting } } });

const done = {
  observedGeneration: "2",
  replicas: 6,
  updatedReplicas: 6,
  availableReplicas: 6,
  currentPodHash: "new",
  stableRS: "new",
};
const midway = { ...done, updatedReplicas: 2, stableRS: "old", currentStepIndex: 2 };
const aborted = { ...midway, phase: "Degraded", message: "RolloutAborted", abort: true, currentStepIndex: 0 };
const borrowed = [
  { workloadRef: { kind: "Deployment", name: "web" } },
  { annotations: { "rollout.argoproj.io/workload-generation": "4" } },
];

test.each([
  ["with no status", canary(), "Progressing"],
  [
    "whose phase is of an earlier generation",
    canary({}, { ...done, phase: "Healthy", observedGeneration: "1" }),
    "Progressing",
  ],
  [
    "whose generations differ in length",
    canary({}, { ...done, observedGeneration: "9" }, { generation: 10 }),
    "Progressing",
  ],
  ["with a hash for a generation", canary({}, { ...done, observedGeneration: "5f7c9d" }), "Healthy"],
  ["with an all-digit hash for a generation", canary({}, { ...done, observedGeneration: "7654321" }), "Healthy"],
  [
    "behind its referenced workload",
    canary(borrowed[0], { ...done, workloadObservedGeneration: "3" }, borrowed[1]),
    "Progressing",
  ],
  [
    "level with its referenced workload",
    canary(borrowed[0], { ...done, workloadObservedGeneration: "4" }, borrowed[1]),
    "Healthy",
  ],
  ["in the Paused phase", canary({}, { ...midway, phase: "Paused" }), "Suspended"],
  ["that was aborted", canary({}, aborted), "Degraded"],
  ["in a new phase", canary({}, { ...done, phase: "Dreaming" }), "Unknown"],
  ["with an invalid spec and no phase", canary({}, { ...done, ...conditions("InvalidSpec=True") }), "Degraded"],
  [
    "timed out, with no phase",
    canary({ paused: true }, { ...done, ...conditions("Progressing=False/ProgressDeadlineExceeded") }),
    "Degraded",
  ],
  [
    "paused by its controller, with no phase",
    canary({}, { ...midway, pauseConditions: [{ reason: "CanaryPauseStep" }] }),
    "Suspended",
  ],
  ["with old canary replicas", canary({}, { ...done, replicas: 7 }), "Progressing"],
  ["not yet marked stable", canary({}, { ...done, stableRS: "old" }), "Progressing"],
  [
    "marked stable in the old place",
    canary({}, { ...done, stableRS: undefined, canary: { stableRS: "new" } }),
    "Healthy",
  ],
  ["before the blue-green switch", blueGreen({}, { ...done, blueGreen: { activeSelector: "old" } }), "Progressing"],
  [
    "being verified after the switch",
    blueGreen({}, { ...done, stableRS: "old", blueGreen: { activeSelector: "new" } }),
    "Progressing",
  ],
  [
    "switched, with the old set still up",
    blueGreen({}, { ...done, replicas: 12, blueGreen: { activeSelector: "new" } }),
    "Healthy",
  ],
])("a Rollout %s", (_, object, health) => {
  expect(verdictOf(object).health).toBe(health);
});

const canaryPods = replicaSet({}, { availableReplicas: 2 }, { name: "web-new" });

test.each([
  ["by its share of the pods", canary({}, midway), ["2/5", 20, 33]],
  ["on a weight step", canary({}, { ...midway, currentStepIndex: 3 }), ["3/5", 60, 33]],
  ["after the last step", canary({}, { ...done, currentStepIndex: 5 }), ["5/5", 100, 100]],
  ["with no steps", canary({ strategy: { canary: {} } }, done), [undefined, 100, 100]],
  ["aborted", canary(routed({}), aborted), ["0/5", 0, 0]],
  ["with nothing available", canary({}, { ...midway, availableReplicas: 0 }), ["2/5", 20, 0]],
  [
    "by its router",
    canary(routed({}), { ...midway, canary: { weights: { canary: { weight: 15 } } } }),
    ["2/5", 20, 15],
  ],
  ["before its router reports", canary(routed({}), midway), ["2/5", 20, 20]],
  [
    "out of a thousand",
    canary(routed({ maxTrafficWeight: 1000 }), { ...done, currentStepIndex: 5 }),
    ["5/5", 1000, 1000],
  ],
])("a canary's step, set weight and actual weight %s", (_, object, expected) => {
  const { step, setWeight, actualWeight } = RolloutDetail.parse(detailOf(object, [canaryPods]));
  expect([step, setWeight, actualWeight]).toEqual(expected);
});

test("the actual weight is absent, not zero, when ReplicaSets cannot be read", () => {
  expect(detailOf(canary({}, midway), [], { ReplicaSet: { state: "denied" } })).not.toHaveProperty("actualWeight");
});

test("steps are shown in order, with the one in progress", () => {
  expect(detailOf(canary({}, midway)).steps).toEqual([
    { type: "setWeight", weight: 20, state: "done" },
    { type: "pause", duration: "60s", state: "done" },
    { type: "analysis", state: "current" },
    { type: "setWeight", weight: 60, state: "pending" },
    { type: "pause", state: "pending" },
  ]);
});

test("the whole status is served as the controller wrote it", () => {
  const alb = { ingress: "web", loadBalancer: { name: "lb", arn: "arn:1", fullName: "app/lb/1" } };
  const status = {
    ...aborted,
    ...conditions("Paused=True/RolloutPaused"),
    HPAReplicas: 6,
    abortedAt: "2027-03-10T11:00:00Z",
    alb,
    albs: [alb],
    blueGreen: { activeSelector: "old", previewSelector: "new" },
    canary: { currentStepAnalysisRunStatus: { name: "web-1", status: "Failed" } },
    collisionCount: 1,
    controllerPause: true,
    currentStepHash: "abc",
    pauseConditions: [{ reason: "InconclusiveAnalysis", startTime: "2027-03-10T10:00:00Z" }],
    promoteFull: false,
    readyReplicas: 6,
    restartedAt: "2027-03-09T10:00:00Z",
    selector: "app=web",
    workloadObservedGeneration: "3",
  };
  const detail = detailOf(canary({ paused: true }, status));
  expect(detail.status).toEqual(status);
  expect(detail).toMatchObject({ aborted: true, paused: true, pauseReasons: ["InconclusiveAnalysis", "ManualPause"] });
});

test.each([
  ["running", midway, { desired: 6, available: 6, maxUnavailable: 1 }],
  ["aborted, with its stable pods serving", aborted, { desired: 6, available: 6 }],
  ["finished", done, { desired: 6, available: 6 }],
])("the availability of a canary that is %s", (_, status, replicas) => {
  const { kind, record } = read(canary({}, status));
  expect(kind.replicas(record)).toEqual(replicas);
});

test("an empty list that a Lua script wrote as an empty map is read as empty", () => {
  expect(verdictOf(canary({}, { ...aborted, conditions: {}, pauseConditions: {} })).health).toBe("Degraded");
});
