import * as z from "zod";
import { isValidStart, Repeat } from "../../lib/schedule.ts";
import {
  durationBetween,
  Flag,
  Id,
  integer,
  oneOrMore,
  Percentage,
  section,
  TextMap,
  TimeZone,
  text,
} from "../values.ts";
import { heartbeatCheck, httpCheck, tcpCheck } from "./checks.ts";

const decisive = Flag.default(false).describe("When this target is down, the component has a major outage.");

const ApiGroup = z
  .string()
  .trim()
  .toLowerCase()
  .regex(/^[a-z\d.-]*$/, "must be an API group without its version, like apps or argoproj.io.");

const ObjectTarget = section({
  cluster: text(253).optional().describe("The cluster that it is in. May be left out when there is only one."),
  clusters: TextMap.optional().describe("Selects every cluster with these labels, in place of cluster."),
  group: ApiGroup.optional().describe("The API group. Needed for a custom or an ambiguous kind."),
  kind: text().describe("The kind, in any case, or its plural."),
  namespace: text(253).optional().describe("The object's namespace."),
  name: text(253).describe("The object's name."),
  minUp: integer(1, 1000).optional().describe("The target is up while it is up in this many of its clusters."),
  decisive,
});

// A YAML 1.1 tool saves `off` as `false`.
const IncidentPolicy = z.preprocess((value) => (value === false ? "off" : value), z.enum(["auto", "draft", "off"]));

const AlertMatcher = z
  .record(z.string().max(200), text(), { error: "must be labels, like { service: payments }." })
  .refine((labels) => Object.keys(labels).length > 0, "would match every alert. Add a label, like service: payments.");

const OBJECTIVE_FORMAT = "must be a percentage above 0% and below 100%, with at most four decimals, like 99.9%.";

/** As a fraction, rounded so that 99.9% is exactly 0.999. */
const Objective = z
  .string({ error: OBJECTIVE_FORMAT })
  .regex(/^\s*(?![0.]+\s*%)\d{1,2}(\.\d{1,4})?\s*%\s*$/, OBJECTIVE_FORMAT)
  .transform((value) => Math.round(Number.parseFloat(value) * 1e4) / 1e6);

export const ComponentSection = section({
  name: text().describe("What the page calls it."),
  id: Id.optional().describe("Its id in URLs and history. By default, a slug of the name."),
  group: text().optional().describe("The heading that it is shown under."),
  description: text(500).optional().describe("A line shown with it."),
  public: Flag.default(true).describe("With false, only operators see it."),
  incidents: IncidentPolicy.default("auto").describe("What an outage opens: an incident, a draft of one, or nothing."),
  discover: Flag.default(false).describe("Lets annotated objects join this component."),
  manual: Flag.default(false).describe(
    "It has no targets, and is operational unless a person or an alert says otherwise.",
  ),
  byRegion: Flag.default(false).describe("Also shows its status in each of its clusters that has a publicName."),
  showLatency: Flag.default(false).describe("Draws the response times of its checks on the public page."),
  objective: Objective.optional().describe("The uptime to reach in each calendar month, like 99.9%."),
  monitoredSince: text()
    .refine((date) => z.iso.date().safeParse(date).success, "is not a date. Write it like 2024-01-01.")
    .optional()
    .describe("From this day until it is first observed, it counts as operational, except during incidents."),
  alerts: z
    .union([AlertMatcher, z.array(AlertMatcher).max(50)])
    .transform((matchers) => [matchers].flat())
    .default([])
    .describe("Alertmanager alerts with all of these labels concern it. With a list, any one entry must match."),
  degradedBelow: Percentage.prefault("75%").describe("A workload with a smaller share of its replicas is degraded."),
  downBelow: Percentage.prefault("10%").describe("A workload with a smaller share of its replicas is down."),
  targets: z
    .array(
      z.union([
        ObjectTarget,
        section({ ...httpCheck, decisive }),
        section({ ...tcpCheck, decisive }),
        section({ ...heartbeatCheck, decisive }),
      ]),
    )
    .max(200)
    .default([])
    .describe("The Kubernetes objects, URLs, ports and heartbeats that decide its status."),
});

export const CustomResourceSection = section({
  group: ApiGroup.describe("Its API group."),
  kind: text().describe("Its kind."),
  plural: text().optional().describe("Its resource name in the RBAC manifest, if that is irregular."),
});

export const MaintenanceSection = section({
  title: text().describe("What the page calls it."),
  body: text(10_000).optional().describe("What visitors should expect."),
  components: oneOrMore(text(), 1000).describe("The components that it covers, by name or id."),
  start: text()
    .refine(isValidStart, 'is not a date and time. Write it like "2027-01-09T02:00".')
    .describe("When it first starts."),
  duration: durationBetween("1s", "366d").describe("How long it lasts."),
  timeZone: TimeZone.optional().describe("The zone of start. By default, that of the page."),
  repeat: Repeat.optional().describe("Repeats it at the same local time."),
  announce: z.boolean().optional().describe("false sends no message when it starts and ends."),
});
