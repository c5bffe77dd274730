import { DAY, iso, parseTime, SECOND } from "../../lib/time.ts";
import { requirePools } from "../access.ts";
import { describeSource, eventCoverage } from "../coverage.ts";
import { readCursor, writeCursor } from "../cursors.ts";
import { type ClusterSnapshot, envelopeOf } from "../envelope.ts";
import { type ActivityAggregate, type ActivityGap, type ActivityResponse, EvidenceSource } from "../model/activity.ts";
import type { Unserved } from "../model/envelope.ts";
import type { ActivityQuery } from "../model/queries.ts";
import type { LoggedEntry } from "./entry.ts";
import { describeEpisode, type EpisodeGroup, groupIntoEpisodes } from "./episodes.ts";

export const ACTIVITY_RETENTION = { entries: 10_000, age: 30 * DAY };

export interface ActivityLog {
  /** Sixteen hex digits, which change when the log starts afresh. */
  epoch: string;
  /** The start of the period that the log still covers. */
  startedAt: number;
  /** In order of sequence. */
  entries: readonly LoggedEntry[];
  /** The times at which a relist showed that steps may have been missed. */
  gaps: readonly number[];
}

export function activityList(
  reading: ClusterSnapshot,
  log: ActivityLog,
  query: ActivityQuery,
): Unserved<ActivityResponse> {
  const envelope = envelopeOf(reading);
  requirePools(envelope);
  const { pool, claim, node, type, since, cursor, limit } = query;
  const scope = [reading.cluster, "activity", pool, claim, node, type, since];
  const from = cursor ? readCursor(scope, cursor) : undefined;
  const cursorStatus = from ? statusOf(from, log) : "valid";
  const cursorGap = gapOf(cursorStatus, log, cursor, reading.at);

  const isLogged = envelope.state === "available";
  const episodes = isLogged && !cursorGap ? groupIntoEpisodes(log.entries).filter(matches(query)) : [];
  const rest = episodes.filter(
    (episode) => episode.type === (type ?? episode.type) && (!from || episode.sequence < from.index),
  );
  const last = rest.length > limit ? rest[limit - 1] : undefined;

  const startedAt = iso(log.startedAt);
  const timeline = { observedAt: envelope.generatedAt, observationStart: startedAt, itemCount: log.entries.length };
  const sources = {
    timeline: describeSource("timeline", { status: "available", ...timeline }),
    karpenterObjectEvents: eventCoverage(reading.inventory),
  };
  const missed = log.gaps.map((at) => ({ detectedAt: iso(at), reason: "watch_interrupted" }));
  return {
    ...envelope,
    coverage: { ...envelope.coverage, ...(isLogged && sources) },
    items: rest.slice(0, limit).map(describeEpisode),
    page: {
      hasMore: last !== undefined,
      nextCursor: last && writeCursor(scope, { version: log.epoch, index: last.sequence }),
    },
    cursorStatus,
    cursorGap,
    observation: {
      startedAt,
      endedAt: envelope.generatedAt,
      sources: EvidenceSource.options.filter(
        (source) => source !== "k8s_event" || sources.karpenterObjectEvents.itemCount !== undefined,
      ),
      retention: RETENTION_REPORT,
      gaps: cursorGap ? [...missed, cursorGap] : missed,
    },
    aggregate: isLogged && !from ? aggregateOf(episodes) : undefined,
  };
}

const RETENTION_REPORT = {
  mode: "persistent_bounded",
  maxEvents: ACTIVITY_RETENTION.entries,
  maxAgeSeconds: ACTIVITY_RETENTION.age / SECOND,
};

type CursorStatus = ActivityResponse["cursorStatus"];

/** A cursor is given out only when older episodes remain, so finding none means that they have been evicted since. */
function statusOf(
  { version, index }: { version: string; index: number },
  { epoch, entries }: ActivityLog,
): CursorStatus {
  if (version !== epoch) return "epoch_changed";
  return entries[0] && entries[0].sequence < index ? "valid" : "evicted";
}

function gapOf(
  status: CursorStatus,
  log: ActivityLog,
  previousCursor: string | undefined,
  now: number,
): ActivityGap | undefined {
  if (status === "valid") return undefined;
  const gap = { detectedAt: iso(now), previousCursor };
  if (status === "evicted") return { ...gap, reason: "timeline_cursor_evicted" };
  return { ...gap, reason: "timeline_epoch_changed", newEpoch: log.epoch };
}

function matches(query: ActivityQuery) {
  const since = parseTime(query.since) ?? Number.NEGATIVE_INFINITY;
  return (episode: EpisodeGroup) =>
    (["pool", "claim", "node"] as const).every((role) => !query[role] || episode[role]?.ref.name === query[role]) &&
    episode.entries.some(({ at }) => at >= since);
}

function aggregateOf(episodes: readonly EpisodeGroup[]): ActivityAggregate {
  const byType: ActivityAggregate["byType"] = {};
  for (const { type, state } of episodes) {
    const counts = byType[type] ?? { total: 0, byState: {} };
    byType[type] = {
      total: counts.total + 1,
      byState: { ...counts.byState, [state]: (counts.byState[state] ?? 0) + 1 },
    };
  }
  return { total: episodes.length, byType };
}
