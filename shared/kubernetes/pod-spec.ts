import * as z from "zod";
import { Conditions } from "./conditions.ts";
import { WireResourceList } from "./object.ts";
import { LabelSelector, Labels, Requirement } from "./selectors.ts";
import { Toleration } from "./taints.ts";

const Resources = z.object({ requests: WireResourceList.optional(), limits: WireResourceList.optional() });

/** Leaves out `env`, `command` and `args`, which may hold secrets, so that they are never stored. */
export const Container = z.object({
  name: z.string().optional(),
  image: z.string().optional(),
  restartPolicy: z.string().optional(),
  resources: Resources.optional(),
  ports: z
    .array(
      z.object({
        containerPort: z.number().optional(),
        hostPort: z.number().optional(),
        hostIP: z.string().optional(),
        protocol: z.string().optional(),
      }),
    )
    .optional(),
});
export type Container = z.infer<typeof Container>;

export const NodeSelectorTerm = z.object({
  matchExpressions: z.array(Requirement).optional(),
  matchFields: z.array(Requirement).optional(),
});
export type NodeSelectorTerm = z.infer<typeof NodeSelectorTerm>;

export const PodAffinityTerm = z.object({
  topologyKey: z.string(),
  labelSelector: LabelSelector.optional(),
  namespaces: z.array(z.string()).optional(),
  namespaceSelector: LabelSelector.optional(),
  matchLabelKeys: z.array(z.string()).optional(),
  mismatchLabelKeys: z.array(z.string()).optional(),
});
export type PodAffinityTerm = z.infer<typeof PodAffinityTerm>;

export const SpreadConstraint = z.object({
  topologyKey: z.string(),
  maxSkew: z.number(),
  whenUnsatisfiable: z.string(),
  labelSelector: LabelSelector.optional(),
  minDomains: z.number().optional(),
  nodeAffinityPolicy: z.string().optional(),
  nodeTaintsPolicy: z.string().optional(),
  matchLabelKeys: z.array(z.string()).optional(),
});
export type SpreadConstraint = z.infer<typeof SpreadConstraint>;

const PodAffinity = z.object({ requiredDuringSchedulingIgnoredDuringExecution: z.array(PodAffinityTerm).optional() });
const Present = z.object({}).optional();

/** Only the volume sources that affect scheduling: claims, and disks that attach to a node. */
const Volume = z.object({
  persistentVolumeClaim: z.object({ claimName: z.string().optional() }).optional(),
  ephemeral: Present,
  awsElasticBlockStore: Present,
  azureDisk: Present,
  cinder: Present,
  gcePersistentDisk: Present,
  iscsi: Present,
  portworxVolume: Present,
  rbd: Present,
  vsphereVolume: Present,
});

export const PodSpec = z.object({
  nodeName: z.string().optional(),
  containers: z.array(Container).optional(),
  initContainers: z.array(Container).optional(),
  ephemeralContainers: z.array(Container).optional(),
  resources: Resources.optional(),
  overhead: WireResourceList.optional(),
  restartPolicy: z.string().optional(),
  priority: z.number().optional(),
  schedulerName: z.string().optional(),
  runtimeClassName: z.string().optional(),
  hostNetwork: z.boolean().optional(),
  nodeSelector: Labels.optional(),
  tolerations: z.array(Toleration).optional(),
  affinity: z
    .object({
      nodeAffinity: z
        .object({
          requiredDuringSchedulingIgnoredDuringExecution: z
            .object({ nodeSelectorTerms: z.array(NodeSelectorTerm) })
            .optional(),
        })
        .optional(),
      podAffinity: PodAffinity.optional(),
      podAntiAffinity: PodAffinity.optional(),
    })
    .optional(),
  topologySpreadConstraints: z.array(SpreadConstraint).optional(),
  schedulingGates: z.array(z.object({ name: z.string().optional() })).optional(),
  resourceClaims: z
    .array(z.object({ resourceClaimName: z.string().optional(), resourceClaimTemplateName: z.string().optional() }))
    .optional(),
  volumes: z.array(Volume).optional(),
});
export type PodSpec = z.infer<typeof PodSpec>;

const Stopped = z.object({
  reason: z.string().optional(),
  message: z.string().optional(),
  exitCode: z.number().optional(),
  finishedAt: z.string().optional(),
});
const ContainerState = z.object({ waiting: Stopped.optional(), terminated: Stopped.optional(), running: Present });

export const ContainerStatus = z.object({
  name: z.string().optional(),
  ready: z.boolean().optional(),
  restartCount: z.number().optional(),
  state: ContainerState.optional(),
  lastState: ContainerState.optional(),
  resources: Resources.optional(),
  allocatedResources: WireResourceList.optional(),
});
export type ContainerStatus = z.infer<typeof ContainerStatus>;

export const PodStatus = z.object({
  phase: z.string().optional(),
  reason: z.string().optional(),
  message: z.string().optional(),
  nominatedNodeName: z.string().optional(),
  conditions: Conditions,
  containerStatuses: z.array(ContainerStatus).optional(),
  initContainerStatuses: z.array(ContainerStatus).optional(),
  ephemeralContainerStatuses: z.array(ContainerStatus).optional(),
  resources: Resources.optional(),
  allocatedResources: WireResourceList.optional(),
  nodeAllocatableResourceClaimStatuses: z.array(z.object({ resources: WireResourceList.optional() })).optional(),
});
export type PodStatus = z.infer<typeof PodStatus>;

export const isSidecar = (initContainer: Container): boolean => initContainer.restartPolicy === "Always";
