import { unique } from "../../lib/collections.ts";
import { invalidRequest } from "../../lib/errors.ts";
import { type ArgoApplication, argoApplication, WORKLOADS } from "../../resources/argo/application.ts";
import { WireApplication } from "../../resources/argo/application-schema.ts";
import { refOf } from "../../resources/kind.ts";
import { MOST_LINKS, managerLink, type Report, workloadLink } from "../event.ts";
import { objectReader, timeOf } from "./wire.ts";

type Operation = NonNullable<ArgoApplication["operation"]>;

export const WORKLOAD_KINDS = WORKLOADS.map((key) => key.slice(key.indexOf("/") + 1));

const readApplication = objectReader(argoApplication, WireApplication);

/** A whole Application, or the same shape with fewer fields, as our template sends it. */
export function argocdWebhook(body: unknown): Report[] {
  const application = readApplication(body);
  if (application.operation?.phase && timeOf(application.operation.startedAt) === undefined) {
    throw invalidRequest("status.operationState.startedAt: must be an RFC 3339 time. It identifies the sync.");
  }
  return operationReports(application);
}

export const applicationReports = (application: ArgoApplication): Report[] => [
  ...historyReports(application),
  ...operationReports(application),
];

function operationReports(application: ArgoApplication): Report[] {
  const { operation, sources } = application;
  const startedAt = timeOf(operation?.startedAt);
  if (!operation?.phase || startedAt === undefined || !deploys(operation)) return [];

  const phase = phaseOf(operation);
  const isOver = phase !== "running";
  const common = about(application, operation.sources.length > 0 ? operation : { ...operation, sources });
  const workloads = [...operation.resources, ...application.resources]
    .filter(({ kind }) => WORKLOAD_KINDS.includes(kind))
    .map(({ kind, namespace = application.destination.namespace, name }) => workloadLink({ kind, namespace, name }));
  return [
    {
      ...common,
      phase,
      at: (isOver ? timeOf(operation.finishedAt) : undefined) ?? startedAt,
      ties: [...common.ties, ...unique(workloads).slice(0, MOST_LINKS)],
      message: isOver ? operation.message : undefined,
    },
  ];
}

/** History holds the syncs that succeeded, each with its operation's start. */
const historyReports = (application: ArgoApplication): Report[] =>
  application.history.flatMap((entry) => {
    const at = timeOf(entry.finishedAt);
    return at === undefined ? [] : [{ ...about(application, entry), phase: "succeeded", at }];
  });

/** A dry run changes nothing. An automated sync of chosen resources is self-healing, which only undoes drift. */
const deploys = ({ dryRun, partial, initiatedBy }: Operation) => !dryRun && !(partial && initiatedBy?.automated);

function phaseOf({ phase, message = "" }: Operation): Report["phase"] {
  if (phase === "Succeeded") return "succeeded";
  if (phase !== "Failed" && phase !== "Error") return "running";
  return message.startsWith("Operation terminated") ? "aborted" : "failed";
}

function about(application: ArgoApplication, sync: ArgoApplication["history"][number]) {
  const { name, server } = application.destination;
  const startedAt = timeOf(sync.startedAt);
  const repositories = sync.sources.map(({ repoURL = "" }) => repoURL);
  return {
    source: "argocd" as const,
    ref: refOf(argoApplication, application),
    uid: application.uid,
    destination: name || server ? { name: name || undefined, server } : undefined,
    operation: startedAt?.toString(),
    startedAt,
    revisions: sync.revisions,
    repositories: repositories.some(Boolean) ? repositories : undefined,
    actor: sync.initiatedBy?.username || (sync.initiatedBy?.automated ? "automated" : undefined),
    ties: [managerLink("Application", application.name)],
  };
}
