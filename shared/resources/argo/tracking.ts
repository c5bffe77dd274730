import type { Metadata } from "../../kubernetes/object.ts";

/**
 * The Argo CD Application that claims an object, by annotation or else by label. Helm charts set
 * `app.kubernetes.io/instance` too, so a claim by label holds only if such an Application exists.
 */
export function trackingOf({ annotations = {}, labels = {} }: Metadata) {
  const annotated = annotations["argocd.argoproj.io/tracking-id"]?.split(":")[0];
  const instance = annotated || labels["argocd.argoproj.io/instance"] || labels["app.kubernetes.io/instance"];
  if (!instance) return undefined;
  // An Application outside Argo CD's own namespace is written `namespace_name`.
  const split = instance.indexOf("_");
  return {
    name: instance.slice(split + 1),
    namespace: split < 0 ? undefined : instance.slice(0, split),
    by: annotated ? ("annotation" as const) : ("label" as const),
  };
}
