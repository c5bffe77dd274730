import { groupBy, sortBy } from "../../lib/collections.ts";
import { digest } from "../../lib/hash.ts";
import { iso, SECOND } from "../../lib/time.ts";
import type { ActivityState, ActivityType, Episode, Evidence } from "../model/activity.ts";
import type { ResourceIdentity } from "../model/common.ts";
import { isProvisioning, type LoggedEntry } from "./entry.ts";

const MOST_EVIDENCE = 20;

/** The entries of one episode. This is enough to filter, count and page, so only one page's episodes are described. */
export interface EpisodeGroup extends Pick<Episode, "type" | "state" | "pool" | "claim" | "node"> {
  key: string;
  /** The highest sequence number among its entries. */
  sequence: number;
  /** Oldest first. */
  entries: LoggedEntry[];
  /** The entry that decides its state. */
  decisive: LoggedEntry;
}

/** The first of these that any entry has is the episode's state, whatever order the entries arrived in. */
const PRECEDENCE: ActivityState[] = ["completed", "failed", "ended", "open"];
const TERMINAL: ActivityState[] = ["completed", "failed", "ended"];

const idOf = ({ uid, ref }: ResourceIdentity) => uid ?? `${ref.kind}/${ref.name}`;

/** Newest first. The entries about one claim's provisioning form one episode. Every other entry is its own. */
export function groupIntoEpisodes(log: readonly LoggedEntry[]): EpisodeGroup[] {
  // An event about a deleted claim names no pool, so the pool is taken from the claim's other entries.
  const pools = new Map(log.filter(({ pool }) => pool).map(({ subject, pool }) => [idOf(subject), pool]));
  const groups = groupBy(log, (entry) =>
    isProvisioning(entry) && entry.claim ? `provision/${idOf(entry.claim)}` : entry.key,
  );
  const episodes = [...groups].flatMap(([key, members]) => {
    const entries = sortBy(
      members,
      ({ at }) => at,
      ({ sequence }) => sequence,
    );
    const [decisive] = sortBy(entries, ({ state }) => [...PRECEDENCE, state].indexOf(state));
    if (!decisive) return [];
    return {
      key,
      sequence: members.reduce((highest, { sequence }) => Math.max(highest, sequence), 0),
      entries: entries.filter(({ state }) => state !== "ended" || decisive.state === "ended"),
      decisive,
      type: decisive.type,
      state: decisive.state,
      pool: decisive.pool ?? pools.get(idOf(decisive.subject)),
      claim: decisive.claim,
      node: entries.findLast(({ node }) => node)?.node,
    };
  });
  return sortBy(episodes, ({ sequence }) => -sequence);
}

export function describeEpisode({ key, type, state, pool, claim, node, entries, decisive }: EpisodeGroup): Episode {
  const start = entries.reduce((time, { at, since = at }) => Math.min(time, at, since), decisive.at);
  const end = TERMINAL.includes(state) ? decisive.at : undefined;
  const kept = entries.length > MOST_EVIDENCE ? [...entries.slice(0, 1), ...entries.slice(1 - MOST_EVIDENCE)] : entries;
  const { kind, name } = decisive.subject.ref;
  return {
    id: `capacity-${digest(key, 24)}`,
    type,
    state,
    summary: `${kind} ${name} ${PHRASES[type][state] ?? PHRASES[type].otherwise}`,
    primaryReasonCode: (end === undefined ? entries.at(-1) : decisive)?.code,
    startedAt: iso(start),
    endedAt: iso(end),
    durationSeconds: end === undefined ? undefined : Math.round((end - start) / SECOND),
    pool,
    claim,
    node,
    evidence: kept.map(toEvidence),
    evidenceMeta: { total: entries.length, returned: kept.length, truncated: kept.length < entries.length },
  };
}

const toEvidence = ({ at, source, code, reason, message, guessed, subject }: LoggedEntry): Evidence => ({
  at: iso(at),
  source,
  reasonCode: code,
  rawReason: reason,
  rawMessage: message,
  relationship: guessed ? "correlated" : "direct",
  confidence: guessed ? "low" : "high",
  refs: [subject],
});

const PHRASES: Record<ActivityType, Partial<Record<ActivityState, string>> & { otherwise: string }> = {
  provision: {
    open: "is being provisioned",
    completed: "became ready",
    failed: "failed to become ready",
    ended: "was deleted before it was ready, for no recorded reason",
    blocked: "has no instance type that suits it",
    otherwise: "is not what Karpenter expected",
  },
  launch_failure: { otherwise: "failed to launch" },
  registration_failure: { otherwise: "failed to join the cluster" },
  initialization_failure: { otherwise: "failed to initialize" },
  disruption: { blocked: "cannot be disrupted", open: "is being disrupted", otherwise: "came up for disruption" },
  interruption: { otherwise: "got an interruption notice" },
  termination: { completed: "was removed", failed: "failed to drain or terminate", otherwise: "is being removed" },
  config_change: { otherwise: "was reconfigured" },
};
