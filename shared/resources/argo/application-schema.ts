import * as z from "zod";
import { Metadata } from "../../kubernetes/object.ts";
import { SafeConditions, safeMessage, safeUrl } from "../redact.ts";
import { count, flag, optionalObject, optionalText, rows, texts } from "../wire.ts";

/** Has no inline Helm values, parameters or plugin environment: what is never parsed can never be stored. */
export const ApplicationSource = z.object({
  repoURL: safeUrl,
  path: optionalText,
  chart: optionalText,
  targetRevision: optionalText,
  ref: optionalText,
  name: optionalText,
  helm: optionalObject({ releaseName: optionalText, valueFiles: z.array(safeUrl.unwrap()).optional() }),
  directory: optionalObject({ recurse: flag, include: optionalText, exclude: optionalText }),
  kustomize: optionalObject({ images: texts }),
  plugin: optionalObject({ name: optionalText }),
});
export type ApplicationSource = z.infer<typeof ApplicationSource>;

export const Destination = z.object({ name: optionalText, server: safeUrl, namespace: optionalText });
export const Initiator = z.object({ username: optionalText, automated: flag });
export const SyncRetry = z.object({
  limit: count,
  backoff: optionalObject({ duration: optionalText, factor: count, maxDuration: optionalText }),
});
export const IgnoredDifferences = rows({
  group: optionalText,
  kind: optionalText,
  namespace: optionalText,
  name: optionalText,
  jsonPointers: texts,
  jqPathExpressions: texts,
  managedFieldsManagers: texts,
});
export const SyncPolicy = z.object({
  automated: optionalObject({ enabled: flag, prune: flag, selfHeal: flag }),
  syncOptions: texts,
  retry: SyncRetry.optional(),
});

// An application with several sources fills the plural fields instead, aligned by index.
const sourced = { source: ApplicationSource.optional(), sources: z.array(ApplicationSource).optional() };
const revised = { revision: optionalText, revisions: texts };
const named = { group: optionalText, kind: optionalText, namespace: optionalText, name: optionalText };

export const ApplicationSpec = z.object({
  ...sourced,
  project: optionalText,
  destination: Destination.optional(),
  syncPolicy: SyncPolicy.optional(),
  ignoreDifferences: IgnoredDifferences,
});

const Operation = z.object({
  retry: SyncRetry.optional(),
  initiatedBy: Initiator.optional(),
  sync: optionalObject({
    ...sourced,
    ...revised,
    dryRun: flag,
    prune: flag,
    syncOptions: texts,
    resources: rows(named),
    autoHealAttemptsCount: count,
  }),
});

export const OperationState = z.object({
  phase: optionalText,
  message: safeMessage,
  startedAt: optionalText,
  finishedAt: optionalText,
  retryCount: count,
  operation: Operation.optional(),
  syncResult: optionalObject({
    ...sourced,
    ...revised,
    resources: rows({
      ...named,
      status: optionalText,
      hookType: optionalText,
      hookPhase: optionalText,
      message: safeMessage,
    }),
  }),
});

export const WireApplication = z.object({
  metadata: Metadata,
  spec: ApplicationSpec.optional(),
  operation: Operation.optional(),
  status: optionalObject({
    health: optionalObject({ status: optionalText, message: safeMessage, lastTransitionTime: optionalText }),
    sync: optionalObject({ status: optionalText, ...revised }),
    operationState: OperationState.optional(),
    reconciledAt: optionalText,
    conditions: SafeConditions,
    summary: optionalObject({ images: texts }),
    history: rows({
      ...sourced,
      ...revised,
      id: z.union([z.number(), z.string()]).optional(),
      deployStartedAt: optionalText,
      deployedAt: optionalText,
      initiatedBy: Initiator.optional(),
    }),
    resources: rows({
      ...named,
      status: optionalText,
      hook: flag,
      requiresPruning: flag,
      health: optionalObject({ status: optionalText, message: safeMessage }),
    }),
  }),
});

export const sourcesOf = ({
  source,
  sources,
}: {
  source?: ApplicationSource;
  sources?: ApplicationSource[];
} = {}): ApplicationSource[] => (sources?.length ? sources : source ? [source] : []);

export const revisionsOf = ({ revision, revisions }: { revision?: string; revisions?: string[] } = {}): string[] =>
  revisions?.length ? revisions : revision ? [revision] : [];
