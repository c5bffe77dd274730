import { notFound } from "../../lib/errors.ts";
import { type PageQuery, paginate } from "../../lib/paging.ts";
import { iso } from "../../lib/time.ts";
import { sigApplication } from "../alauda/application.ts";
import { argoApplication } from "../argo/application.ts";
import { rollout } from "../argo/rollout.ts";
import { namespace } from "../core/namespace.ts";
import { resourceQuota } from "../core/resource-quota.ts";
import { type Inventory, inNamespace } from "../inventory.ts";
import { healthOf, type Kind, type ResourceRecord } from "../kind.ts";
import { pod } from "../pod.ts";
import { velaApplication } from "../vela/application.ts";
import { daemonSet } from "../workloads/daemon-set.ts";
import { deployment } from "../workloads/deployment.ts";
import { statefulSet } from "../workloads/stateful-set.ts";
import { freshnessOf, hasRecords, type InventoryReader, isServed, requireRecords } from "./freshness.ts";
import type { NamespaceList, NamespaceOverview, OneNamespace } from "./model.ts";
import { applicationStats, podStats, quotaStats, workloadStats } from "./overview.ts";

const APPLICATIONS: Kind[] = [sigApplication, velaApplication, argoApplication];
const SOURCES: Kind[] = [namespace, pod, deployment, daemonSet, statefulSet, rollout, resourceQuota, ...APPLICATIONS];

export function listNamespaces(query: PageQuery, reader: InventoryReader): NamespaceList {
  requireRecords([namespace], reader);
  const { items, page } = paginate(reader.inventory.list(namespace), query, ({ name }) => name);
  return { items: items.map((record) => overviewOf(record, reader.inventory)), page, ...freshness(reader) };
}

export function showNamespace(name: string, reader: InventoryReader): OneNamespace {
  requireRecords([namespace], reader);
  const record = reader.inventory.get(namespace, name);
  if (!record) throw notFound(`The cluster has no namespace "${name}".`);
  return { ...overviewOf(record, reader.inventory), ...freshness(reader) };
}

const freshness = (reader: InventoryReader) =>
  freshnessOf(
    SOURCES.filter((kind) => isServed(kind, reader.inventory)),
    reader,
  );

function overviewOf({ name, labels, createdAt, deletedAt }: ResourceRecord, inventory: Inventory): NamespaceOverview {
  const from = <R extends ResourceRecord, Stats>(kind: Kind<R>, count: (records: readonly R[]) => Stats) =>
    hasRecords(kind, inventory) ? count([...inNamespace(kind, name, inventory)]) : undefined;
  const workloads = (kind: Kind) => from(kind, (records) => workloadStats(kind, records));
  return {
    kind: "NamespaceOverview",
    name,
    metadata: { name, labels, creationTimestamp: iso(createdAt), deletionTimestamp: iso(deletedAt) },
    spec: {
      application: applicationsIn(name, inventory),
      workload: {
        deployment: workloads(deployment),
        daemonset: workloads(daemonSet),
        statefulset: workloads(statefulSet),
        rollout: workloads(rollout),
      },
      pod: from(pod, podStats),
      resourceQuota: from(resourceQuota, quotaStats),
    },
  };
}

function applicationsIn(name: string, inventory: Inventory) {
  const served = APPLICATIONS.filter((kind) => isServed(kind, inventory));
  if (!served.every((kind) => hasRecords(kind, inventory))) return undefined;
  const applications = served.flatMap((kind) =>
    [...inNamespace(kind, name, inventory)].map((record) => ({
      health: healthOf(kind, record).health,
      state: kind === sigApplication ? inventory.get(sigApplication, record.name, name)?.status.state : undefined,
    })),
  );
  return applicationStats(applications);
}
