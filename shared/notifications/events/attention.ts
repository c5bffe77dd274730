import type { AttentionItem } from "../../attention/model.ts";
import { ATTENTION_TITLES } from "../../attention/words.ts";
import { recordKey } from "../../resources/inventory.ts";
import type { Description } from "./description.ts";

interface AttentionChange extends AttentionItem {
  /** The ids of the components that it concerns. */
  components?: string[];
}

export const attentionProblemKey = (id: string): string => `attention/${id}`;

function titleOf({ code, cluster, ref }: AttentionItem): string {
  const object = ref && (ref.namespace ? recordKey(ref) : ref.name);
  return `${ATTENTION_TITLES[code]}: ${object ? `${object} in ${cluster}` : cluster}`;
}

export const describeRaised = (change: AttentionChange): Description => ({
  headline: titleOf(change),
  body: change.message,
  facts: [],
  tone: change.severity === "critical" ? "critical" : "minor",
  path: change.link,
  components: change.components,
  problem: { key: attentionProblemKey(change.id), open: true },
});

export const describeCleared = (change: AttentionChange): Description => ({
  ...describeRaised(change),
  headline: `Cleared. ${titleOf(change)}`,
  body: `It was: ${change.message}`,
  tone: "good",
  problem: { key: attentionProblemKey(change.id), open: false },
});
