import type { Connection } from "../../../shared/lib/status.ts";
import { humanize } from "../../../shared/lib/text.ts";
import { Badge } from "../../../shared/public/views/parts/badge.tsx";
import type { Tone } from "../../../shared/public/views/parts/tone.ts";
import type { ClusterSummary } from "../../../shared/status/model.ts";

const TONES: Record<Connection, Tone> = {
  connected: "good",
  syncing: "info",
  unreachable: "bad",
  pending: "info",
  removing: "muted",
  unknown: "muted",
};

export function ConnectionBadge({ connection, stale }: Pick<ClusterSummary, "connection"> & { stale?: boolean }) {
  if (stale && connection === "connected") return <Badge tone="muted">Out of date</Badge>;
  return <Badge tone={TONES[connection]}>{humanize(connection)}</Badge>;
}
