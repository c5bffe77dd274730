import type { Config, HeartbeatTarget } from "../config/config.ts";
import { iso } from "../lib/time.ts";
import { type TargetVerdict, unknownBecause } from "./availability.ts";
import type { Heartbeat, Observations } from "./observations.ts";

/**
 * When a heartbeat is due, and when its absence counts as down. They differ if it fell due while Fleetlamp was not
 * running: the job may have sent it to no one, so it gets another period.
 */
function deadlinesOf({ watchedSince, lastAt, downtime }: Heartbeat, { every }: HeartbeatTarget) {
  const due = (lastAt ?? watchedSince) + every;
  const mayBeLost = downtime && due > downtime.start && due <= downtime.end;
  return { due, down: mayBeLost ? downtime.end + every : due };
}

/** A job that has never reported is unknown until it has had a whole period in which to do so. */
export function judgeHeartbeat(heartbeat: Heartbeat | undefined, target: HeartbeatTarget, now: number): TargetVerdict {
  const waiting = unknownBecause("Waiting for its first heartbeat");
  if (!heartbeat) return waiting;
  const { lastAt, watchedSince } = heartbeat;
  const { due, down } = deadlinesOf(heartbeat, target);
  const reason =
    lastAt === undefined
      ? `No heartbeat has come since watching began at ${iso(watchedSince)}`
      : `The last heartbeat came at ${iso(lastAt)}`;
  if (now >= down) return { state: "down", reason };
  if (now >= due) return unknownBecause(`${reason}. One was due while Fleetlamp was not running`);
  return lastAt === undefined ? waiting : { state: "up", reason };
}

/** The times at which a heartbeat target changes its state unless a heartbeat comes. */
export const heartbeatDeadlines = ({ components }: Config, heartbeats: Observations["heartbeats"]): number[] =>
  components
    .flatMap(({ targets }) => targets.filter((target) => "heartbeat" in target))
    .flatMap((target) => {
      const heartbeat = heartbeats.get(target.heartbeat);
      return heartbeat ? Object.values(deadlinesOf(heartbeat, target)) : [];
    });
