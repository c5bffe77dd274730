import {
  celSelectors,
  makeAllocatedClaim,
  makeClaimTemplate,
  makeDeviceClass,
  makeResourceSlice,
} from "../capacity/device-objects.ts";
import type { Scene } from "../scene.ts";
import { generalNode } from "../world/nodes.ts";

const DRIVER = "gpu.example.com";
const CLAIMED_ON_EACH = 3;

/** Two of the analytics nodes offer GPUs through dynamic resource allocation, and most of those are claimed. */
export const devices: Scene = ({ clusters: { analytics } }) => {
  const selectors = celSelectors(`device.capacity["${DRIVER}"].memory.compareTo(quantity("40Gi")) >= 0`);
  const large = { requests: [{ name: "gpu", exactly: { deviceClassName: DRIVER, selectors } }] };
  analytics.api.apply(makeDeviceClass(DRIVER), makeClaimTemplate("large-gpu", "default", large));

  for (const [index, memory] of ["80Gi", "24Gi"].entries()) {
    const { name } = generalNode(analytics.site, index);
    const gpus = Array.from({ length: 4 }, () => ({ capacity: { memory: { value: memory } } }));
    const claims = Array.from({ length: CLAIMED_ON_EACH }, (_, gpu) =>
      makeAllocatedClaim(`training-${index}-${gpu}`, "default", DRIVER, name, gpu),
    );
    analytics.api.apply(makeResourceSlice(DRIVER, name, gpus), claims);
  }
  return {};
};
