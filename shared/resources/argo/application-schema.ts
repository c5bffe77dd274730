import * as z from "zod";
import { Metadata } from "../../kubernetes/object.ts";
import { SafeConditions, safeMessage, safeUrl } from "../redact.ts";
import { count, flag, rows, section, text, texts } from "../wire.ts";

/** Has no inline Helm values, parameters or plugin environment: what is never parsed can never be stored. */
export const Source = z.object({
  repoURL: safeUrl,
  path: text,
  chart: text,
  targetRevision: text,
  ref: text,
  name: text,
  helm: section({ releaseName: text, valueFiles: z.array(safeUrl.unwrap()).optional() }),
  kustomize: section({ images: texts }),
  plugin: section({ name: text }),
});
export type Source = z.infer<typeof Source>;

export const Destination = z.object({ name: text, server: safeUrl, namespace: text });
export const Initiator = z.object({ username: text, automated: flag });
export const SyncPolicy = z.object({
  automated: section({ enabled: flag, prune: flag, selfHeal: flag }),
  syncOptions: texts,
});

// An application with several sources fills the plural fields instead, aligned by index.
const sourced = { source: Source.optional(), sources: z.array(Source).optional() };
const revised = { revision: text, revisions: texts };
const named = { group: text, kind: text, namespace: text, name: text };

export const ApplicationSpec = z.object({
  ...sourced,
  project: text,
  destination: Destination.optional(),
  syncPolicy: SyncPolicy.optional(),
});

const Operation = z.object({
  initiatedBy: Initiator.optional(),
  sync: section({
    ...sourced,
    ...revised,
    dryRun: flag,
    prune: flag,
    resources: rows(named),
    autoHealAttemptsCount: count,
  }),
});

export const OperationState = z.object({
  phase: text,
  message: safeMessage,
  startedAt: text,
  finishedAt: text,
  retryCount: count,
  operation: Operation.optional(),
  syncResult: section({
    ...sourced,
    ...revised,
    resources: rows({ ...named, status: text, hookType: text, hookPhase: text, message: safeMessage }),
  }),
});

export const WireApplication = z.object({
  metadata: Metadata,
  spec: ApplicationSpec.optional(),
  operation: Operation.optional(),
  status: section({
    health: section({ status: text, message: safeMessage, lastTransitionTime: text }),
    sync: section({ status: text, ...revised }),
    operationState: OperationState.optional(),
    reconciledAt: text,
    conditions: SafeConditions,
    summary: section({ images: texts }),
    history: rows({
      ...sourced,
      ...revised,
      id: z.union([z.number(), z.string()]).optional(),
      deployStartedAt: text,
      deployedAt: text,
      initiatedBy: Initiator.optional(),
    }),
    resources: rows({
      ...named,
      status: text,
      hook: flag,
      requiresPruning: flag,
      health: section({ status: text, message: safeMessage }),
    }),
  }),
});

export const sourcesOf = ({ source, sources }: { source?: Source; sources?: Source[] } = {}): Source[] =>
  sources?.length ? sources : source ? [source] : [];

export const revisionsOf = ({ revision, revisions }: { revision?: string; revisions?: string[] } = {}): string[] =>
  revisions?.length ? revisions : revision ? [revision] : [];
