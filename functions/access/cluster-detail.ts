// The scope `incidents` lets someone speak to customers without seeing the fleet. These give a caller who lacks `read`
// the same shapes, with nothing in them that names a cluster, a workload or an upstream error.

import { hasScope, type Principal } from "../../shared/access/principal.ts";
import type { OperatorIncident } from "../../shared/incidents/model.ts";
import type { AlertReport, ComponentReport } from "../../shared/status/model.ts";

export const incidentFor = (caller: Principal, incident: OperatorIncident): OperatorIncident =>
  hasScope(caller, "read") ? incident : { ...incident, cause: [] };

/** Built field by field, so that a field which is added to the report stays out until it is named here. */
export function componentFor(caller: Principal, component: ComponentReport): ComponentReport {
  if (hasScope(caller, "read")) return component;
  const { id, name, group, description, status, observed, origin, override } = component;
  const shown = { id, name, group, description, status, observed, origin, override, public: component.public };
  return { ...shown, reason: "", targets: [] };
}

export function alertFor(caller: Principal, alert: AlertReport): AlertReport {
  if (hasScope(caller, "read")) return alert;
  const { id, status, components, startedAt, expiresAt } = alert;
  return { id, status, components, startedAt, expiresAt, name: "Alert", labels: {} };
}
