import { argoApplication } from "./argo/application.ts";
import { applicationSet } from "./argo/application-set.ts";
import { rollout } from "./argo/rollout.ts";
import { helmRelease } from "./flux/helm-release.ts";
import { kustomization } from "./flux/kustomization.ts";
import { FLUX_SOURCES } from "./flux/sources.ts";
import type { Kind } from "./kind.ts";

/** Argo CD, Argo Rollouts and Flux. */
export const GITOPS_KINDS: readonly Kind[] = [
  argoApplication,
  applicationSet,
  rollout,
  kustomization,
  helmRelease,
  ...FLUX_SOURCES,
];
