import type { ClusterSummary, Connection } from "../../../status/operator-model.ts";
import { Badge } from "../../badge.tsx";
import { humanize } from "../../format.ts";
import type { Tone } from "../../tone.ts";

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
