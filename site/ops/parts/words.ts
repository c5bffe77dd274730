const conjunction = new Intl.ListFormat("en-GB");

export const listed = (words: string[]): string => conjunction.format(words);

/** Joins the parts that are not empty with a dot. */
export const dotted = (...parts: (string | false | undefined)[]): string => parts.filter(Boolean).join(" · ");

/** `averageUtilization` and `NodeAffinity` become words. */
export const spaced = (name: string): string =>
  name.charAt(0).toUpperCase() +
  name.slice(1).replace(/(?<=[a-z])[A-Z](?=[a-z])/g, (letter) => ` ${letter.toLowerCase()}`);

/** Commits and digests, as Git abbreviates them. A version stays whole. */
export const shortRevision = (revision: string): string =>
  revision.replace(/(?:sha\d+:)?\b([0-9a-f]{7})[0-9a-f]{33,}\b/g, "$1");

const LIMITS = new Map(
  Object.entries({
    cpu: "CPU",
    pods: "pod slots",
    not_ready: "not being ready",
    cordoned: "a cordon",
    taint: "a taint",
    node_selector: "the node selector",
    node_affinity: "node affinity",
    host_port: "a host port",
    pod_anti_affinity: "pod anti-affinity",
    topology_spread: "topology spread",
    one_per_node: "one pod a node",
    max_size: "the group's maximum size",
  }),
);

/** Completes "limited by …". */
export const limitInWords = (limit: string): string =>
  limit.startsWith("limits.") ? `the pool's limit on ${limitInWords(limit.slice(7))}` : (LIMITS.get(limit) ?? limit);

export const taintInWords = ({ key, value, effect }: { key?: string; value?: string; effect?: string }): string =>
  `${key ?? "any taint"}${value ? `=${value}` : ""}${effect ? `:${effect}` : ""}`;

export const periodInWords = (days: number): string => (days === 1 ? "24 hours" : `${days} days`);
