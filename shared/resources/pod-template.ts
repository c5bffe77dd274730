import * as z from "zod";
import { canonicalResources } from "../kubernetes/amounts.ts";
import { Container } from "../kubernetes/pod-spec.ts";
import { optionalObject, optionalText } from "./wire.ts";

export const PodTemplate = z.object({ spec: optionalObject({ containers: z.array(Container).optional() }) });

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
