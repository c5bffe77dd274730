import * as z from "zod";
import { canonicalResources } from "../kubernetes/amounts.ts";
import { Container } from "../kubernetes/pod-spec.ts";

export const PodTemplate = z.object({ spec: z.object({ containers: z.array(Container).optional() }).optional() });

export const containersOf = (template: z.infer<typeof PodTemplate> | undefined) =>
  (template?.spec?.containers ?? []).map(({ name, image, resources }) => ({
    name,
    image,
    requests: canonicalResources(resources?.requests),
  }));
