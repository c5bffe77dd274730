import type { Manifest } from "../kubernetes/manifest.ts";

const apiVersion = "resource.k8s.io/v1";

export const celSelectors = (...expressions: string[]) => expressions.map((expression) => ({ cel: { expression } }));

/** A class of all of one driver's devices, named after the driver. */
export const makeDeviceClass = (driver: string): Manifest => ({
  apiVersion,
  kind: "DeviceClass",
  metadata: { name: driver },
  spec: { selectors: celSelectors(`device.driver == "${driver}"`) },
});

/** A node's devices, as a pool of one slice. They are named gpu-0, gpu-1 and so on. */
export const makeResourceSlice = (driver: string, nodeName: string, devices: object[]): Manifest => ({
  apiVersion,
  kind: "ResourceSlice",
  metadata: { name: `${nodeName}-${driver}` },
  spec: {
    driver,
    nodeName,
    pool: { name: nodeName, generation: 1, resourceSliceCount: 1 },
    devices: devices.map((device, index) => ({ name: `gpu-${index}`, ...device })),
  },
});

export const makeClaimTemplate = (name: string, namespace: string, devices: object): Manifest => ({
  apiVersion,
  kind: "ResourceClaimTemplate",
  metadata: { name, namespace },
  spec: { spec: { devices } },
});

/** A claim that holds one device of a node. */
export function makeAllocatedClaim(name: string, namespace: string, driver: string, node: string, index: number) {
  const results = [{ request: "gpu", driver, pool: node, device: `gpu-${index}` }];
  const nodeSelectorTerms = [{ matchFields: [{ key: "metadata.name", operator: "In", values: [node] }] }];
  return {
    apiVersion,
    kind: "ResourceClaim",
    metadata: { name, namespace },
    spec: { devices: { requests: [{ name: "gpu", exactly: { deviceClassName: driver } }] } },
    status: { allocation: { devices: { results }, nodeSelector: { nodeSelectorTerms } } },
  };
}
