import type { Config } from "../config/config.ts";
import type { AttentionCode } from "../config/sections/attention.ts";
import { hasLabels, type Labels } from "../kubernetes/selectors.ts";

/** Without a namespace, this says whether the whole code is ignored in a cluster with these labels. */
export const isIgnored = ({ attention }: Config, labels: Labels | undefined, code: AttentionCode, namespace?: string) =>
  attention.ignore.some(
    ({ codes, clusters, namespaces }) =>
      (codes?.includes(code) ?? true) &&
      hasLabels(labels, clusters) &&
      (!namespaces || (namespace !== undefined && namespaces.includes(namespace))),
  );
