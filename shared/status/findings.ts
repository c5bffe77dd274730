import type { AttentionCode } from "../config/sections/attention.ts";
import type { ResourceRef } from "../kubernetes/object.ts";

// These types are part of a cluster's report. The rules that make them are in shared/attention.

/** One thing in a cluster that an operator should look at. */
export interface Finding {
  /** Tells it from the other findings of its code. It stays the same while the message changes. */
  subject: string;
  severity: "critical" | "warning";
  message: string;
  ref?: ResourceRef;
  /** The workload that it concerns, when `ref` is another object. */
  workload?: ResourceRef;
  /** One of the pods that it stands for, as `namespace/name`. */
  pod?: string;
  /** How many nodes, workloads or pods it stands for. One by default. */
  count?: number;
  /** When it began, if the cluster says. */
  since?: number;
}

export interface RuleResult {
  code: AttentionCode;
  findings: Finding[];
  checkedAt: number;
  /** The keys of the kinds that the rule read. While no workload lacks a replica, for example, pods are not among them. */
  read?: string[];
  /** When to run the rule again, even if nothing that it reads has changed. */
  recheckAt?: number;
  /** Why the latest refresh could not run the rule. The findings are then the last that were known. */
  unchecked?: string;
}

export interface ClusterFindings {
  /** A digest of the settings that the rules ran with. */
  settings: string;
  /** By the rule's name. */
  results: Record<string, RuleResult>;
}
