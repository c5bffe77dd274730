import type { Maintenance } from "../../shared/incidents/maintenance-model.ts";
import type { Incident } from "../../shared/incidents/model.ts";
import type { Status } from "../../shared/lib/status.ts";
import type { ClusterSummary, ComponentReport, PublicComponent } from "../../shared/status/model.ts";
import { publicView as viewOf } from "./public-view.ts";

export const PAGE = { title: "Acme status", url: "https://status.example.com", timeZone: "Europe/Berlin", links: [] };

/** Markup for every output format at once. */
export const AWKWARD = `=1+1 <b a="c">&amp; ]]> ]]> it's, a;b \\n\\ <!channel> @everyone 決済 🙂`;

export const component = (id: string, status: Status, more: Partial<PublicComponent> = {}): PublicComponent => ({
  id,
  name: id.toUpperCase(),
  status,
  ...more,
});

export const componentReport = (...args: Parameters<typeof component>): ComponentReport => ({
  ...component(...args),
  public: true,
  origin: "config",
  observed: args[1],
  reason: "",
  targets: [],
});

export const cluster = (name: string, more: Partial<ClusterSummary> = {}): ClusterSummary => ({
  name,
  labels: {},
  connection: "connected",
  source: "direct",
  asOf: "2027-01-09T12:00:00.000Z",
  stale: false,
  attention: [],
  coverage: [],
  nodes: { total: 3, ready: 2, inTransition: 0 },
  cpu: { requested: "2500m", allocatable: "12", percent: 20.8 },
  memory: { requested: "1Gi", allocatable: "4Gi", percent: 25 },
  pendingPods: 0,
  ...more,
});

export const incident = (more: Partial<Incident> = {}): Incident => ({
  id: "i1",
  title: "Payments fail",
  status: "monitoring",
  impact: "major",
  components: ["shop"],
  startedAt: "2027-01-09T10:00:00.000Z",
  updatedAt: "2027-01-09T10:30:00.000Z",
  updates: [
    { id: "u2", status: "monitoring", body: "A **fix** is out.", at: "2027-01-09T10:30:00.000Z" },
    { id: "u1", status: "investigating", body: "Looking.", at: "2027-01-09T10:00:00.000Z" },
  ],
  ...more,
});

export const maintenance = (more: Partial<Maintenance> = {}): Maintenance => ({
  id: "m1",
  title: "Upgrade",
  status: "scheduled",
  components: ["shop"],
  start: "2027-01-16T01:00:00.000Z",
  end: "2027-01-16T03:00:00.000Z",
  updatedAt: "2027-01-02T09:00:00.000Z",
  ...more,
});

export const publicView = ({
  title = PAGE.title,
  components = [component("shop", "operational")],
  incidents = [] as Incident[],
  windows = [] as Maintenance[],
} = {}) => viewOf({ page: { ...PAGE, title }, components, incidents, maintenance: windows });
