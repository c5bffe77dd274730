import type { ActivityState, ActivityType, Evidence } from "../model/activity.ts";
import type { ResourceIdentity } from "../model/common.ts";

/** What a piece of evidence means. */
export interface Meaning {
  type: ActivityType;
  state: ActivityState;
  code: string;
  /** Guessed from the wording, rather than known from the reason. */
  guessed?: boolean;
}

/** One line of the activity log. It belongs to exactly one episode, so no two episodes share a sequence number. */
export interface ActivityRecord extends Meaning {
  /** Equal for the same occurrence, however often it is seen. */
  key: string;
  at: number;
  /** When the episode began, if that was before `at`. */
  since?: number;
  source: Evidence["source"];
  reason?: string;
  message?: string;
  subject: ResourceIdentity;
  pool?: ResourceIdentity;
  claim?: ResourceIdentity;
  node?: ResourceIdentity;
}

export type LoggedEntry = ActivityRecord & { sequence: number };

export const isProvisioning = ({ type, state }: Meaning): boolean =>
  (type === "provision" && state !== "blocked") || type.endsWith("_failure");
