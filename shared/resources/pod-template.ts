import * as z from "zod";
import { canonicalResources } from "../kubernetes/amounts.ts";
import { Container } from "../kubernetes/pod-spec.ts";
import { section, text } from "./wire.ts";

export const PodTemplate = z.object({ spec: section({ containers: z.array(Container).optional() }) });

export const ContainerSummary = z.object({ name: text, image: text, requests: z.record(z.string(), z.string()) });
export type ContainerSummary = z.infer<typeof ContainerSummary>;

export const containersOf = (template: z.infer<typeof PodTemplate> | undefined): ContainerSummary[] =>
  (template?.spec?.containers ?? []).map(({ name, image, resources }) => ({
    name,
    image,
    requests: canonicalResources(resources?.requests),
  }));
