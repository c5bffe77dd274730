import type { Incident, Maintenance } from "../incidents/model.ts";

/** One thing worth telling. An incident is whole, as it stood just after the change. */
export type Notice =
  | {
      type: "incident.opened" | "incident.updated" | "incident.resolved";
      incident: Incident;
      /** The names of `incident.components`. */
      componentNames: string[];
      /** The text of the update that this change added, which may be backdated. An edit adds none. */
      news?: string;
      draft?: boolean;
      /** Why each target is failing. Holds internal names, so it is set for operators only. */
      reasons?: string[];
    }
  | {
      type: "maintenance.scheduled" | "maintenance.updated";
      maintenance: Maintenance;
      componentNames: string[];
      news?: string;
    }
  | { type: "cluster.unobserved" | "cluster.observed"; cluster: string; error?: string };

/** What each audience may hear of one change. An audience that is left out hears nothing. */
export type Announcement = Partial<Record<"public" | "operators", Notice>>;
