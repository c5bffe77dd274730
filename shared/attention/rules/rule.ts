import type { Config } from "../../config/config.ts";
import type { AttentionCode } from "../../config/sections/attention.ts";
import type { Inventory } from "../../resources/inventory.ts";
import type { Kind } from "../../resources/kind.ts";
import type { Finding } from "../../status/findings.ts";

export interface RuleInput {
  inventory: Inventory;
  settings: Config["attention"];
  /** From the previous report: the nodes that had workload pods when they stopped being ready. */
  lostNodes?: readonly string[];
  now: number;
  /** For a rule whose answer will change with time alone. */
  recheckAt(time: number): void;
}

/** Looks for one code's causes in one cluster. It runs again only when a kind that it needs, or has read, changes. */
export interface AttentionRule {
  name: string;
  code: AttentionCode;
  /** If one of these cannot be read, the rule's last findings are kept and marked as stale. */
  needs: readonly Kind[];
  /** The shortest time between two runs, for a rule that is costly. */
  interval?(inventory: Inventory): number;
  /** What a finding is about, in the singular, for the last line of a long list: "12 more nodes". */
  noun: string;
  find(input: RuleInput): Iterable<Finding>;
}
