import fc from "fast-check";
import { expect, test } from "vitest";
import { parseQuantity } from "../../../shared/kubernetes/quantity.ts";
import { podRequests } from "../../../shared/kubernetes/requests.ts";

const container = (cpu, name = "app") => ({ name, resources: { requests: { cpu } } });
const sidecar = (cpu) => ({ ...container(cpu, "proxy"), restartPolicy: "Always" });
const app = [container("100m"), container("200m", "other")];
const granted = (cpu, name = "app") => [{ name, resources: { requests: { cpu } }, allocatedResources: { cpu } }];
const infeasible = [{ type: "PodResizePending", status: "True", reason: "Infeasible" }];

test.each([
  ["containers add up", { containers: app }, {}, "300m"],
  ["a small init container is free", { containers: app, initContainers: [container("250m")] }, {}, "300m"],
  ["init containers run in turn", { containers: app, initContainers: [container("1"), container("2")] }, {}, "2"],
  ["a sidecar stays", { containers: app, initContainers: [sidecar("200m")] }, {}, "500m"],
  [
    "an earlier sidecar runs beside init",
    { containers: app, initContainers: [sidecar("200m"), container("600m")] },
    {},
    "800m",
  ],
  ["a later sidecar does not", { containers: app, initContainers: [container("600m"), sidecar("200m")] }, {}, "600m"],
  ["overhead comes on top", { containers: app, overhead: { cpu: "50m" } }, {}, "350m"],
  [
    "the pod's own request replaces theirs",
    { containers: app, resources: { requests: { cpu: "1" } }, overhead: { cpu: "50m" } },
    {},
    "1050m",
  ],
  ["a shrink counts once it is done", { containers: [container("1")] }, { containerStatuses: granted("2") }, "2"],
  ["a growth counts at once", { containers: [container("3")] }, { containerStatuses: granted("2") }, "3"],
  [
    "an infeasible one never",
    { containers: [container("3")] },
    { containerStatuses: granted("2"), conditions: infeasible },
    "2",
  ],
  [
    "a sidecar is resized too",
    { containers: app, initContainers: [sidecar("100m")] },
    { initContainerStatuses: granted("1", "proxy") },
    "1300m",
  ],
  [
    "a device claim may hold CPU",
    { containers: app },
    { nodeAllocatableResourceClaimStatuses: [{ resources: { cpu: "1" } }] },
    "1300m",
  ],
])("%s", (_name, spec, status, cpu) => {
  expect(podRequests(spec, status)).toEqual({ cpu, pods: "1" });
});

test("a pod's own requests replace only CPU, memory and huge pages", () => {
  const containers = [{ resources: { requests: { cpu: "1", memory: "1Gi", "example.com/x": "1" } } }];
  const resources = { requests: { memory: "2Gi", "hugepages-2Mi": "4Mi", "example.com/x": "5" } };
  expect(podRequests({ containers, resources })).toEqual({
    cpu: "1",
    memory: "2Gi",
    "hugepages-2Mi": "4Mi",
    "example.com/x": "1",
    pods: "1",
  });
});

test("the request is the most that the pod runs at any moment of its start", () => {
  const size = fc.integer({ min: 1, max: 4000 });
  const property = fc.property(
    fc.array(size, { minLength: 1 }),
    fc.array(fc.tuple(size, fc.boolean())),
    (apps, inits) => {
      let [running, peak] = [0, 0];
      for (const [cpu, stays] of [...inits, ...apps.map((cpu) => [cpu, true])]) {
        peak = Math.max(peak, running + cpu);
        if (stays) running += cpu;
      }
      const { cpu } = podRequests({
        containers: apps.map((cpu) => container(`${cpu}m`)),
        initContainers: inits.map(([cpu, stays]) => (stays ? sidecar : container)(`${cpu}m`)),
      });
      expect(parseQuantity(cpu).nanos).toBe(BigInt(peak) * 1_000_000n);
    },
  );
  fc.assert(property, { seed: 800, numRuns: 300 });
});
