import type { StoredWindow } from "../../../shared/incidents/maintenance.ts";
import { DAY, HOUR, iso, MINUTE } from "../../../shared/lib/time.ts";
import type { Scene } from "../scene.ts";

const WEEK = 7 * DAY;
const PAST_WEEKS = 10;
const EVERY = 30 * MINUTE;

/** A weekly window with a past and a skipped week, and now and then a short one that is reported on and ended early. */
export const maintenance: Scene = ({ startedAt }) => {
  // 02:00 in Singapore, whose clocks never change, five days from now.
  const next = Math.floor(startedAt / DAY) * DAY + 5 * DAY + 18 * HOUR;
  const pastStarts = Array.from({ length: PAST_WEEKS }, (_, index) => next - (index + 1) * WEEK);
  const first = next - PAST_WEEKS * WEEK;
  const weekly: StoredWindow = {
    id: "demo-weekly",
    title: "Weekly node patching",
    body: "Servers restart one at a time. A request may be slow, but none should fail.",
    components: ["asia-pacific"],
    start: iso(first),
    duration: "30m",
    timeZone: "Asia/Singapore",
    repeat: "weekly",
    skipped: [iso(next + WEEK + 8 * HOUR).slice(0, 10)],
    origin: "api",
    version: 1,
    updatedAt: iso(first - DAY),
  };

  let updates: string | undefined;
  return {
    past: () => [
      { table: "maintenance", row: { id: weekly.id, body: JSON.stringify(weekly) } },
      ...pastStarts.map((start) => ({
        table: "history",
        row: { component: "asia-pacific", status: "under_maintenance", start, end: start + 30 * MINUTE },
      })),
    ],
    async tick({ cue, now }, { call }) {
      if (cue(12 * MINUTE, EVERY)) {
        const window = { title: "Till software update", components: ["berlin-store"], duration: "15m" };
        const { id } = Object(await call("POST", "/api/maintenance", { ...window, start: iso(now) }));
        updates = `/api/maintenance/${id}/updates`;
      }
      // Whoever is trying the demo may have ended or removed it already.
      const post = (status: string, body: string) => updates && call("POST", updates, { status, body }).catch(() => {});
      if (cue(14 * MINUTE, EVERY)) await post("in_progress", "Half of the tills are updated.");
      if (cue(16 * MINUTE, EVERY)) await post("completed", "Every till is updated, ahead of time.");
    },
  };
};
