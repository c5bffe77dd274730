import * as z from "zod";
import { isDefined, unique } from "../../collections.ts";
import { managerTie, type Report, rolloutTie } from "../event.ts";
import { cleanMessage, withoutCredentials } from "../redact.ts";
import { Identity, list, listOfAtMost, Message, maybe, nonEmpty, Text, Timestamp } from "./wire.ts";

// Only the address of a source is read: the rest holds Helm values and plugin environments.
const Repository = z.object({ repoURL: Text });
const Sources = z.object({ source: maybe(Repository), sources: listOfAtMost(100, Repository) });
const Revisions = z.object({ revision: Text, revisions: listOfAtMost(100, z.string().max(2048)) });
const Initiator = maybe(z.object({ username: Text, automated: maybe(z.boolean()) }));
const Resources = list(z.object({ kind: Text, namespace: Text, name: Text }));

const OperationState = z.object({
  phase: Text,
  message: Message,
  startedAt: Timestamp,
  finishedAt: Timestamp,
  operation: maybe(
    z.object({
      initiatedBy: Initiator,
      sync: maybe(Revisions.extend({ dryRun: maybe(z.boolean()), resources: Resources })),
    }),
  ),
  syncResult: maybe(z.object({ ...Revisions.shape, ...Sources.shape, resources: Resources })),
});

const HistoryEntry = z.object({
  ...Revisions.shape,
  ...Sources.shape,
  deployStartedAt: Timestamp,
  deployedAt: Timestamp,
  initiatedBy: Initiator,
});

const Status = z.object({
  operationState: maybe(
    OperationState.refine(({ phase, startedAt }) => phase === undefined || startedAt !== undefined, {
      path: ["startedAt"],
      error: "is needed, because it tells one operation from the next",
    }),
  ),
});

/** A whole Application, or the same shape with fewer fields, as our template sends it. */
const Application = z.object({
  kind: maybe(z.literal("Application")),
  metadata: Identity,
  spec: maybe(Sources.extend({ destination: maybe(z.object({ name: Text, server: Text })) })),
  status: maybe(Status),
});
type Application = z.infer<typeof Application>;

export const ArgoCdBody = Application.transform(operationReports);

export const PolledApplication = Application.extend({
  status: maybe(Status.extend({ history: list(HistoryEntry) })),
}).transform((application) => [
  ...(application.status?.history ?? []).flatMap((entry) => historyReports(application, entry)),
  ...operationReports(application),
]);

function operationReports(application: Application): Report[] {
  const state = application.status?.operationState;
  if (state?.phase === undefined || !deploys(state)) return [];

  const { startedAt, finishedAt, operation, syncResult } = state;
  const phase = phaseOf(state);
  const rollouts = (syncResult?.resources ?? []).flatMap(({ kind, namespace, name }) =>
    kind === "Rollout" && name ? [rolloutTie(namespace, name)] : [],
  );
  return [
    {
      ...about(application, rollouts),
      operation: String(startedAt),
      phase,
      at: phase === "running" ? startedAt : (finishedAt ?? startedAt),
      startedAt,
      revisions: revisionsOf(syncResult) ?? revisionsOf(operation?.sync) ?? [],
      repositories: repositoriesOf(syncResult) ?? repositoriesOf(application.spec),
      actor: actorOf(operation?.initiatedBy),
      message: phase === "running" ? undefined : cleanMessage(state.message),
    },
  ];
}

/** History holds the syncs that succeeded, and `deployStartedAt` is their operation's `startedAt`. */
function historyReports(application: Application, entry: z.infer<typeof HistoryEntry>): Report[] {
  if (entry.deployedAt === undefined) return [];
  return [
    {
      ...about(application, []),
      operation: entry.deployStartedAt?.toString(),
      phase: "succeeded",
      at: entry.deployedAt,
      startedAt: entry.deployStartedAt,
      revisions: revisionsOf(entry) ?? [],
      repositories: repositoriesOf(entry),
      actor: actorOf(entry.initiatedBy),
    },
  ];
}

/** A dry run changes nothing. An automated sync of chosen resources is self-healing, which only undoes drift. */
function deploys({ operation }: z.infer<typeof OperationState>): boolean {
  const heals = operation?.initiatedBy?.automated && operation.sync?.resources.length;
  return !operation?.sync?.dryRun && !heals;
}

function phaseOf({ phase, message = "" }: z.infer<typeof OperationState>): Report["phase"] {
  if (phase === "Succeeded") return "succeeded";
  if (phase !== "Failed" && phase !== "Error") return "running";
  return message.startsWith("Operation terminated") ? "aborted" : "failed";
}

function about({ metadata: { name, namespace, uid }, spec }: Application, rollouts: string[]) {
  const server = spec?.destination?.server;
  return {
    source: "argocd" as const,
    ref: { group: "argoproj.io", kind: "Application", namespace, name },
    uid,
    destination: spec?.destination && { name: spec.destination.name, server: server && withoutCredentials(server) },
    ties: [managerTie("Application", name), ...unique(rollouts).slice(0, 100)],
  };
}

const revisionsOf = (from: z.infer<typeof Revisions> | undefined) =>
  from && (nonEmpty(from.revisions) ?? nonEmpty([from.revision].filter(isDefined)));

function repositoriesOf(from: z.infer<typeof Sources> | undefined): string[] | undefined {
  const urls = (nonEmpty(from?.sources ?? []) ?? [from?.source]).map((source) => source?.repoURL ?? "");
  return urls.some(Boolean) ? urls.map(withoutCredentials) : undefined;
}

const actorOf = (initiator: z.infer<typeof Initiator>) =>
  initiator?.username ?? (initiator?.automated ? "automated" : undefined);
