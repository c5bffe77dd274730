import * as z from "zod";
import { canonicalResources } from "../kubernetes/amounts.ts";
import type { Metadata } from "../kubernetes/object.ts";
import { Container } from "../kubernetes/pod-spec.ts";
import { optionalObject, optionalText } from "./wire.ts";

export const PodTemplate = z.object({
  metadata: optionalObject({ annotations: optionalObject({ "kubectl.kubernetes.io/restartedAt": optionalText }) }),
  spec: optionalObject({ containers: z.array(Container).optional() }),
});

export const ContainerSummary = z.object({
  name: optionalText,
  image: optionalText,
  requests: z.record(z.string(), z.string()),
});
export type ContainerSummary = z.infer<typeof ContainerSummary>;

export const containersOf = (template: z.infer<typeof PodTemplate> | undefined): ContainerSummary[] =>
  (template?.spec?.containers ?? []).map(({ name, image, resources }) => ({
    name,
    image,
    requests: canonicalResources(resources?.requests),
  }));

/** What landing needs to know of a workload, beside its containers and its replicas. */
export const landingFieldsOf = ({ annotations }: Metadata, template: z.infer<typeof PodTemplate> | undefined) => ({
  application: annotations?.["fleetlamp/application"]?.trim().slice(0, 253),
  restartedAt: template?.metadata?.annotations?.["kubectl.kubernetes.io/restartedAt"],
});
