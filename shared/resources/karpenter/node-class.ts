import * as z from "zod";
import { Conditions } from "../../kubernetes/conditions.ts";
import { Metadata } from "../../kubernetes/object.ts";
import { defineKind } from "../kind.ts";
import { healthByReadiness } from "./kinds.ts";

/** The spec is never parsed: its user data may hold credentials. */
const nodeClass = (group: string, kind: string) =>
  defineKind({
    group,
    kind,
    plural: `${kind.toLowerCase()}es`,
    versions: [],
    namespaced: false,
    schema: z.object({ metadata: Metadata, status: z.object({ conditions: Conditions }).optional() }),
    reduce: ({ status }) => ({ conditions: status?.conditions ?? [] }),
    health: (record) => healthByReadiness(record),
    detail: ({ conditions }) => ({ conditions }),
  });

/** Each provider of Karpenter has a class kind of its own. Others can be added under `resources` in the config. */
export const NODE_CLASSES = [
  nodeClass("karpenter.k8s.aws", "EC2NodeClass"),
  nodeClass("eks.amazonaws.com", "NodeClass"),
  nodeClass("karpenter.azure.com", "AKSNodeClass"),
  nodeClass("karpenter.k8s.gcp", "GCENodeClass"),
  nodeClass("karpenter.k8s.alibabacloud", "ECSNodeClass"),
  nodeClass("karpenter.kwok.sh", "KWOKNodeClass"),
];
