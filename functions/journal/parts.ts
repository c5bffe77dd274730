import { toDeployment } from "../../shared/deployments/fold.ts";
import { Audit } from "./access/audit.ts";
import { IdempotencyKeys } from "./access/idempotency.ts";
import { Sessions } from "./access/sessions.ts";
import { Applications } from "./applications/applications.ts";
import { WorkloadStore } from "./applications/workloads.ts";
import { AttentionService } from "./attention/attention.ts";
import { Backup } from "./backup/backup.ts";
import { Imports } from "./backup/imports.ts";
import { Heartbeats } from "./checks/heartbeats.ts";
import { Probing } from "./checks/probing.ts";
import { ResponseTimes } from "./checks/response-times.ts";
import { Roster } from "./clusters/roster.ts";
import type { JournalContext } from "./context.ts";
import { Deployments } from "./deployments/deployments.ts";
import { Evaluator } from "./evaluator.ts";
import { IncidentService } from "./incidents/incidents.ts";
import { MaintenanceService } from "./incidents/maintenance.ts";
import { IncidentStore } from "./incidents/store.ts";
import { WindowStore } from "./incidents/window-store.ts";
import { Outbox } from "./notifications/outbox.ts";
import { CapacityHistoryStore } from "./planning/capacity-history.ts";
import { Publisher } from "./public/publisher.ts";
import { StatusHistory } from "./status/history.ts";
import { StatusService } from "./status/status.ts";

/** Builds the Journal's parts, and gives each the others that it uses. */
export function assemble(context: JournalContext, onImported: () => void) {
  const responseTimes = new ResponseTimes(context);
  const sources = {
    roster: new Roster(context),
    probing: new Probing(context, responseTimes),
    heartbeats: new Heartbeats(context),
    responseTimes,
    history: new StatusHistory(context),
    store: new IncidentStore(context),
    windows: new WindowStore(context),
    outbox: new Outbox(context),
  };
  const evaluator: Evaluator = new Evaluator(context, sources, () => ({
    outlooks: parts.capacityHistory.outlooks(),
    failedDeployments: parts.deployments.failures().map(toDeployment),
  }));
  const incidents = new IncidentService(context, evaluator, sources);
  const status = new StatusService(context, evaluator, sources.store, incidents);
  const workloads = new WorkloadStore(context, sources.roster);
  const imports: Imports = new Imports(context, () => {
    onImported();
    parts.deployments.tick();
  });
  const parts = {
    ...sources,
    evaluator,
    publisher: new Publisher(context, evaluator, sources),
    status,
    attention: new AttentionService(evaluator, status),
    incidents,
    maintenance: new MaintenanceService(context, evaluator, sources),
    workloads,
    applications: new Applications(workloads, evaluator),
    deployments: new Deployments(context, { ...sources, workloads, imports, components: () => status.components() }),
    capacityHistory: new CapacityHistoryStore(context),
    audit: new Audit(context),
    sessions: new Sessions(context),
    backup: new Backup(context, sources.history, imports, (): Promise<void> => parts.deployments.eventsInPlace()),
  };
  return { ...parts, idempotency: new IdempotencyKeys(context, (name) => Reflect.get(parts, name)) };
}
