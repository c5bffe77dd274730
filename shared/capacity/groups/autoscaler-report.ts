import { parse } from "yaml";
import * as z from "zod";
import { sortBy } from "../../lib/collections.ts";
import { iso, parseTime } from "../../lib/time.ts";
import type { AutoscalerGroup } from "../model/overview.ts";

export interface AutoscalerReport {
  at?: number;
  running: boolean;
  health?: string;
  scaleUp?: string;
  groups: AutoscalerGroup[];
}

const optional = <Schema extends z.ZodType>(schema: Schema) =>
  schema.nullish().transform((value) => value ?? undefined);
const text = optional(z.coerce.string());
const count = optional(z.number());

const Health = z.object({
  status: text,
  minSize: count,
  maxSize: count,
  cloudProviderTarget: count,
  lastProbeTime: text,
  nodeCounts: optional(z.object({ registered: optional(z.object({ ready: count, total: count })) })),
});

const Section = z.object({
  name: text,
  health: optional(Health),
  scaleUp: optional(
    z.object({
      status: text,
      backoffInfo: optional(z.object({ errorClass: text, errorCode: text, errorMessage: text })),
    }),
  ),
});
type Section = z.infer<typeof Section>;

const Report = z.object({
  time: text,
  autoscalerStatus: text,
  clusterWide: optional(Section),
  nodeGroups: optional(z.array(Section)),
});

/** Reads the YAML of autoscaler 1.30 and later, or the text of earlier ones. Undefined for anything else. */
export function parseAutoscalerReport(status: string): AutoscalerReport | undefined {
  const isYaml = /^[\s{]*"?(autoscalerStatus|nodeGroups)"?:/m.test(status);
  const report = Report.safeParse(isYaml ? fromYaml(status) : fromText(status)).data;
  if (!report) return undefined;
  return {
    at: goTime(report.time),
    running: report.autoscalerStatus === "Running",
    health: report.clusterWide?.health?.status,
    scaleUp: report.clusterWide?.scaleUp?.status,
    groups: sortBy((report.nodeGroups ?? []).filter(({ name }) => name).map(toGroup), ({ id }) => id),
  };
}

function fromYaml(status: string): unknown {
  try {
    return parse(status, { logLevel: "error" });
  } catch {
    return undefined;
  }
}

/** Puts the text into the shape of the YAML. */
function fromText(status: string) {
  const [head = "", ...groups] = status.split(/^[ \t]*Name:/m);
  const clusterWide = textSection(head);
  const running = clusterWide.health.status !== undefined || groups.length > 0;
  if (!running && !/^[ \t]*Initializing\s*$/m.test(status)) return undefined;
  return {
    time: /^Cluster-autoscaler status at (.*):/m.exec(head)?.[1],
    autoscalerStatus: running ? "Running" : "Initializing",
    clusterWide,
    nodeGroups: groups.map((lines) => ({ name: lines.split("\n", 1)[0]?.trim(), ...textSection(lines) })),
  };
}

function textSection(lines: string) {
  const conditions = lines.split(/^[ \t]*(?=(?:Health|ScaleUp|ScaleDown):)/m);
  const health = conditions.find((condition) => condition.startsWith("Health:")) ?? "";
  const figure = (key: string) => {
    const digits = new RegExp(`\\b${key}=(\\d+)`).exec(health)?.[1];
    return digits && Number(digits);
  };
  return {
    health: {
      status: /^Health:[ \t]*(\w+)/.exec(health)?.[1],
      minSize: figure("minSize"),
      maxSize: figure("maxSize"),
      cloudProviderTarget: figure("cloudProviderTarget"),
      lastProbeTime: /LastProbeTime:(.*)/.exec(health)?.[1],
      nodeCounts: { registered: { ready: figure("ready"), total: figure("registered") } },
    },
    scaleUp: { status: /^[ \t]*ScaleUp:[ \t]*(\w+)/m.exec(lines)?.[1] },
  };
}

function toGroup({ name = "", health, scaleUp }: Section): AutoscalerGroup {
  const explained = Object.values(scaleUp?.backoffInfo ?? {}).some(Boolean);
  return {
    id: name.slice(name.lastIndexOf("/") + 1),
    name,
    minSize: health?.minSize,
    maxSize: health?.maxSize,
    target: health?.cloudProviderTarget,
    health: health?.status,
    readyNodes: health?.nodeCounts?.registered?.ready,
    totalNodes: health?.nodeCounts?.registered?.total,
    backoff: explained ? scaleUp?.backoffInfo : scaleUp?.status === "Backoff" ? {} : undefined,
    asOf: iso(goTime(health?.lastProbeTime)),
  };
}

/** RFC 3339, or what Go prints: `2023-11-24 04:28:19.5 +0000 UTC m=+123.4`. Go's zero time, in year 1, is no time. */
function goTime(written = ""): number | undefined {
  const time = parseTime(written.trim().replace(/^(\S+) (\S+) ([+-]\d\d)(\d\d)\b.*/, "$1T$2$3:$4"));
  return time !== undefined && time > 0 ? time : undefined;
}
