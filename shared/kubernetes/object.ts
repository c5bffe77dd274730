import * as z from "zod";
import { Labels } from "./selectors.ts";

export const Metadata = z.object({
  name: z.string(),
  namespace: z.string().optional(),
  uid: z.string().optional(),
  generation: z.number().optional(),
  creationTimestamp: z.string().optional(),
  deletionTimestamp: z.string().optional(),
  labels: Labels.optional(),
  annotations: Labels.optional(),
  finalizers: z.array(z.string()).optional(),
  ownerReferences: z
    .array(
      z.object({
        apiVersion: z.string().optional(),
        kind: z.string(),
        name: z.string(),
        uid: z.string().optional(),
        controller: z.boolean().optional(),
      }),
    )
    .optional(),
});
export type Metadata = z.infer<typeof Metadata>;

/** Names one object. The core group is "". */
export const ResourceRef = z.object({
  group: z.string(),
  kind: z.string(),
  namespace: z.string().optional(),
  name: z.string(),
});
export type ResourceRef = z.infer<typeof ResourceRef>;

export const refKey = ({ group, kind, namespace = "", name }: ResourceRef): string =>
  `${group}/${kind}/${namespace}/${name}`;

export const groupOf = (apiVersion = ""): string => apiVersion.slice(0, Math.max(0, apiVersion.indexOf("/")));

export const IntOrString = z.union([z.number(), z.string()]);
export type IntOrString = z.infer<typeof IntOrString>;

/** A count, or a percentage of `total`. Controllers differ in which way they round. */
export function scaledCount(value: IntOrString, total: number, round: (value: number) => number): number {
  if (typeof value === "number") return value;
  const number = Number.parseInt(value, 10) || 0;
  return value.endsWith("%") ? round((number * total) / 100) : number;
}

/** Quantities by resource name, as an API server sends them. Custom resources may hold numbers as well as text. */
export const WireResourceList = z.record(z.string(), IntOrString);
export type WireResourceList = z.infer<typeof WireResourceList>;
