import type { ClusterEvent } from "../../resources/cluster-event.ts";
import type { ActivityState, ActivityType } from "../model/activity.ts";
import type { Meaning } from "./entry.ts";

const snakeCase = (reason: string) => reason.replace(/(?<=[a-z])(?=[A-Z])/g, "_").toLowerCase();

/** `Reason:code` where the code is not the reason in snake case. */
const REASONS: [ActivityType, ActivityState, string[]][] = [
  ["provision", "blocked", ["NoCompatibleInstanceTypes"]],
  ["provision", "observed", ["FailedConsistencyCheck:consistency_check_failed"]],
  [
    "launch_failure",
    "failed",
    [
      "InsufficientCapacityError:insufficient_capacity",
      "LaunchFailed",
      "CreateError:launch_failed",
      "NodeClassNotReady:nodeclass_not_ready",
    ],
  ],
  ["registration_failure", "failed", ["UnregisteredTaintMissing:registration_failed"]],
  ["disruption", "blocked", ["DisruptionBlocked", "Unconsolidatable", "ConsolidationRejected", "NodeRepairBlocked"]],
  [
    "disruption",
    "open",
    ["DisruptionLaunching", "DisruptionWaitingReadiness", "DisruptionTerminating", "ConsolidationApproved"],
  ],
  ["disruption", "observed", ["Disrupted", "ConsolidationCandidate"]],
  [
    "interruption",
    "observed",
    [
      "SpotInterrupted",
      "SpotRebalanceRecommendation:rebalance_recommendation",
      "InstanceStopping",
      "InstanceTerminating",
      "InstanceUnhealthy",
      "TerminatingOnInterruption",
      "CapacityReservationInstanceInterrupted:capacity_reservation_interrupted",
      "ZonalShiftActive",
      "ZonalShiftCleared",
    ],
  ],
  ["termination", "failed", ["FailedDraining:draining_failed", "FailedTermination:termination_failed"]],
  ["termination", "open", ["TerminationGracePeriodExpiring:grace_period_expiring", "AwaitingVolumeDetachment"]],
];

const KNOWN = new Map(
  REASONS.flatMap(([type, state, reasons]) =>
    reasons.map((written): [string, Meaning] => {
      const [reason = "", code = snakeCase(reason)] = written.split(":");
      return [reason, { type, state, code }];
    }),
  ),
);

export const READY: Meaning = { type: "provision", state: "completed", code: "nodeclaim_ready" };

export const STEP_FAILURES = {
  Launched: { type: "launch_failure", state: "failed", code: "launch_failed" },
  Registered: { type: "registration_failure", state: "failed", code: "registration_failed" },
  Initialized: { type: "initialization_failure", state: "failed", code: "initialization_failed" },
} satisfies Record<string, Meaning>;

const FAILED = /fail|error/i;

/** Guesses at a reason that is not listed above. A guess may report trouble, but never success. */
const HINTS: [RegExp[], Meaning][] = [
  [[/launch/i, FAILED], STEP_FAILURES.Launched],
  [[/regist(er|ration)/i, FAILED], STEP_FAILURES.Registered],
  [[/initializ/i, FAILED], STEP_FAILURES.Initialized],
  [[/interrupt/i], { type: "interruption", state: "observed", code: "interruption" }],
  [[/disrupt|consolidat|drift/i], { type: "disruption", state: "observed", code: "disruption" }],
  [[/terminat|delete/i], { type: "termination", state: "observed", code: "termination_observed" }],
];

export function meaningOf({ subject, reason, message = "", warning }: ClusterEvent): Meaning | undefined {
  const known = KNOWN.get(reason);
  if (known) return known;
  // Karpenter names an event after the condition that changed, whichever way it changed, and on pools as well.
  const turnedTrue = !warning && !/-> (False|Unknown)/.test(message);
  if (subject.kind === "NodeClaim" && turnedTrue && (reason === "Ready" || reason === "Initialized")) return READY;

  const [, hinted] = HINTS.find(([patterns]) => patterns.every((each) => each.test(`${reason} ${message}`))) ?? [];
  return hinted && { ...hinted, guessed: true };
}
