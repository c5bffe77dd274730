import type { Kind } from "./kind.ts";

/** Argo CD, Argo Rollouts and Flux. */
export const GITOPS_KINDS: readonly Kind[] = [];
