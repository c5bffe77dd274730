import * as z from "zod";
import { IntOrString, Metadata } from "../kubernetes/object.ts";
import { NodeSelectorTerm } from "../kubernetes/pod-spec.ts";
import { healthy } from "./health.ts";
import { defineKind, type Kind, type RecordOf } from "./kind.ts";
import { count, flag, optionalObject, optionalText, rows, texts } from "./wire.ts";

/** The kinds of dynamic resource allocation (DRA). v1beta2, in Kubernetes 1.33, has the same shapes as v1. */
const DRA = {
  group: "resource.k8s.io",
  versions: ["v1", "v1beta2"],
  internal: true,
  health: () => healthy(),
  detail: () => ({}),
};

const NodeSelector = optionalObject({ nodeSelectorTerms: z.array(NodeSelectorTerm) });
const Selectors = rows({ cel: optionalObject({ expression: z.string() }) });
const expressionsOf = (selectors: z.infer<typeof Selectors> = []) =>
  selectors.flatMap(({ cel }) => cel?.expression ?? []);

const Traits = z.object({
  attributes: z
    .record(z.string(), z.object({ int: count, bool: flag, string: optionalText, version: optionalText }))
    .optional(),
  capacity: z.record(z.string(), z.object({ value: IntOrString })).optional(),
});
/** What a selector can ask of a device. */
export type DeviceTraits = z.infer<typeof Traits>;

const Device = Traits.extend({
  name: z.string(),
  nodeName: optionalText,
  allowMultipleAllocations: flag,
  taints: rows({}),
  consumesCounters: rows({}),
  nodeSelector: optionalObject({}),
});

export const resourceSlice = defineKind({
  ...DRA,
  kind: "ResourceSlice",
  plural: "resourceslices",
  namespaced: false,
  schema: z.object({
    metadata: Metadata,
    spec: z.object({
      driver: z.string(),
      pool: z.object({ name: z.string(), generation: count, resourceSliceCount: count }),
      nodeName: optionalText,
      nodeSelector: NodeSelector,
      devices: z.array(Device).optional(),
    }),
  }),
  reduce: ({ spec: { driver, pool, nodeName, nodeSelector, devices = [] } }) => ({
    driver,
    pool: pool.name,
    poolGeneration: pool.generation ?? 0,
    poolSlices: pool.resourceSliceCount ?? 1,
    nodeName: nodeName || undefined,
    nodeTerms: nodeSelector?.nodeSelectorTerms,
    devices: devices.map((device) => ({
      name: device.name,
      nodeName: device.nodeName,
      shareable: device.allowMultipleAllocations || undefined,
      unmodelled: Boolean(device.taints?.length || device.consumesCounters?.length || device.nodeSelector) || undefined,
    })),
    // Only the fit reads these, and as one string they take a fraction of the memory that objects would.
    traits: JSON.stringify(devices.map(({ attributes, capacity }): DeviceTraits => ({ attributes, capacity }))),
  }),
});
export type ResourceSlice = RecordOf<typeof resourceSlice>;

export const deviceClass = defineKind({
  ...DRA,
  kind: "DeviceClass",
  plural: "deviceclasses",
  namespaced: false,
  schema: z.object({
    metadata: Metadata,
    spec: optionalObject({ selectors: Selectors, extendedResourceName: optionalText }),
  }),
  reduce: ({ spec }) => ({ selectors: expressionsOf(spec?.selectors), extendedResource: spec?.extendedResourceName }),
});
export type DeviceClass = RecordOf<typeof deviceClass>;

const Alternative = z.object({
  deviceClassName: z.string(),
  selectors: Selectors,
  allocationMode: optionalText,
  count,
  adminAccess: flag,
});

const ClaimSpec = optionalObject({
  devices: optionalObject({
    requests: rows({
      name: z.string(),
      exactly: Alternative.optional(),
      firstAvailable: z.array(Alternative).optional(),
    }),
    constraints: rows({ requests: texts, matchAttribute: optionalText }),
  }),
});

const demandIn = (spec: z.infer<typeof ClaimSpec>) => ({
  requests: (spec?.devices?.requests ?? []).map(({ name, exactly, firstAvailable = [] }) => ({
    name,
    /** In order of preference. */
    alternatives: (exactly ? [exactly] : firstAvailable).map((each) => ({
      className: each.deviceClassName,
      selectors: expressionsOf(each.selectors),
      count: each.allocationMode === "All" ? ("all" as const) : each.count || 1,
      adminAccess: each.adminAccess,
    })),
  })),
  constraints: spec?.devices?.constraints ?? [],
});
/** The devices that one claim asks for. */
export type DeviceDemand = ReturnType<typeof demandIn>;

export const claimTemplate = defineKind({
  ...DRA,
  kind: "ResourceClaimTemplate",
  plural: "resourceclaimtemplates",
  namespaced: true,
  schema: z.object({ metadata: Metadata, spec: optionalObject({ spec: ClaimSpec }) }),
  reduce: ({ spec }) => ({ demand: demandIn(spec?.spec) }),
});
export type ClaimTemplate = RecordOf<typeof claimTemplate>;

export const deviceKey = (driver: string, pool: string, device: string): string => `${driver}/${pool}/${device}`;

export const resourceClaim = defineKind({
  ...DRA,
  kind: "ResourceClaim",
  plural: "resourceclaims",
  namespaced: true,
  schema: z.object({
    metadata: Metadata,
    spec: ClaimSpec,
    status: optionalObject({
      allocation: optionalObject({
        nodeSelector: NodeSelector,
        devices: optionalObject({
          results: rows({ driver: z.string(), pool: z.string(), device: z.string(), adminAccess: flag }),
        }),
      }),
      reservedFor: rows({}),
    }),
  }),
  reduce: ({ spec, status: { allocation, reservedFor = [] } = {} }) => ({
    demand: demandIn(spec),
    allocation: allocation && {
      nodeTerms: allocation.nodeSelector?.nodeSelectorTerms,
      // Admin access is for monitoring, and leaves the device free for others.
      devices: (allocation.devices?.results ?? []).flatMap(({ driver, pool, device, adminAccess }) =>
        adminAccess ? [] : deviceKey(driver, pool, device),
      ),
    },
    consumers: reservedFor.length,
  }),
});
export type ResourceClaim = RecordOf<typeof resourceClaim>;

export const DEVICE_KINDS: readonly Kind[] = [resourceSlice, deviceClass, resourceClaim, claimTemplate];
