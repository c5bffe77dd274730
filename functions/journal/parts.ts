import { Audit } from "./audit.ts";
import { Backup } from "./backup.ts";
import { CapacityHistory } from "./capacity-history.ts";
import type { JournalContext } from "./context.ts";
import { Deployments } from "./deployments.ts";
import { Evaluator } from "./evaluator.ts";
import { History } from "./history.ts";
import { Incidents } from "./incidents.ts";
import { Ledger } from "./ledger.ts";
import { MaintenanceDesk } from "./maintenance.ts";
import { Outbox } from "./outbox.ts";
import { Polls } from "./polls.ts";
import { Publisher } from "./publisher.ts";
import { Roster } from "./roster.ts";
import { Sessions } from "./sessions.ts";
import { StatusDesk } from "./status.ts";

/** The Journal's parts, and who may use whom. */
export function assemble(context: JournalContext, onImported: () => void) {
  const sources = {
    roster: new Roster(context),
    polls: new Polls(context),
    history: new History(context),
    ledger: new Ledger(context),
    outbox: new Outbox(context),
  };
  const evaluator = new Evaluator(context, sources);
  return {
    ...sources,
    evaluator,
    publisher: new Publisher(context, evaluator, sources),
    status: new StatusDesk(context, evaluator, sources.ledger),
    incidents: new Incidents(context, evaluator, sources),
    maintenance: new MaintenanceDesk(context, evaluator, sources),
    deployments: new Deployments(context),
    capacityHistory: new CapacityHistory(context),
    audit: new Audit(context),
    sessions: new Sessions(context),
    backup: new Backup(context, sources.history, onImported),
  };
}
