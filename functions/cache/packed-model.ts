import { parseJson } from "../../shared/lib/json.ts";
import { Status } from "../../shared/lib/status.ts";
import type { PublicModel } from "../../shared/public/model.ts";
import type { StatusSpan } from "../../shared/status/uptime.ts";

/** `gap` is the time since the span before it ended. As objects, a year of spans would be three quarters of the model. */
type PackedSpan = [status: number, gap: number, length: number, beforeMonitoring?: true];

/** The public model as KV holds it. */
interface PackedModel extends Omit<PublicModel, "components"> {
  components: (Omit<PublicModel["components"][number], "history"> & { spans: PackedSpan[] })[];
}

const STATUSES = Status.options;

/** `after` is the end of the span before these, if there is one. */
export const packSpans = (spans: readonly StatusSpan[], after = 0): PackedSpan[] =>
  spans.map(({ status, start, end, beforeMonitoring }, index) => {
    const packed: PackedSpan = [STATUSES.indexOf(status), start - (spans[index - 1]?.end ?? after), end - start];
    if (beforeMonitoring) packed.push(true);
    return packed;
  });

function unpackSpans(spans: readonly PackedSpan[]): StatusSpan[] {
  let end = 0;
  return spans.map(([status, gap, length, beforeMonitoring]) => {
    const start = end + gap;
    end = start + length;
    const span = { status: STATUSES[status] ?? "unknown", start, end };
    return beforeMonitoring ? { ...span, beforeMonitoring } : span;
  });
}

/** Undefined unless it has this fingerprint. Only the Journal writes the key, so a match shows that this release did. */
export function unpackModel(text: string, fingerprint: string): PublicModel | undefined {
  const model = parseJson(text) as PackedModel | undefined;
  if (model?.fingerprint !== fingerprint || !model.components.every(({ spans }) => spans)) return undefined;
  return {
    ...model,
    components: model.components.map(({ spans, ...entry }) => ({ ...entry, history: unpackSpans(spans) })),
  };
}
