import { isDefined, sortBy } from "../../lib/collections.ts";
import { type ClusterEvent, clusterEvent } from "../../resources/cluster-event.ts";
import type { Change, Changes, Inventory } from "../../resources/inventory.ts";
import { type NodeClaim, nodeClaim, nodePool } from "../../resources/karpenter/kinds.ts";
import type { Kind, ResourceRecord } from "../../resources/kind.ts";
import { type Node, node } from "../../resources/node.ts";
import { declaredPool } from "../karpenter/membership.ts";
import { identityOf } from "../wire.ts";
import { type ActivityRecord, isProvisioning } from "./entry.ts";
import { meaningOf } from "./events.ts";
import { claimSteps, deletion, type LifecycleStep, poolSteps } from "./steps.ts";

/** What one refresh adds to the activity log, oldest first. On the first read, entries are reconstructed from the objects. */
export function activityRecordsOf(inventory: Inventory, changes: Changes, now: number): ActivityRecord[] {
  const stepsOf = <R extends ResourceRecord>(kind: Kind<R>): Change<R>[] =>
    changes.continuity(kind) === "initial"
      ? inventory.list(kind).map((after) => ({ after }))
      : changes.of(kind).flatMap(splitReplacement);
  const [claims, nodes] = [stepsOf(nodeClaim), stepsOf(node)];
  const context = contextOf(inventory, claims, nodes);

  const source = changes.continuity(nodeClaim) === "initial" ? "condition" : "resource_change";
  const entries = [
    ...claims.flatMap((change) => {
      const claim = latest(change);
      return claim ? claimSteps(change, now).map((step) => toEntry(step, source, context.claim(claim))) : [];
    }),
    ...nodes.flatMap(({ before, after }) =>
      before && !after && declaredPool(before)
        ? toEntry(deletion(before, "node_deleted", now), "resource_change", context.node(before))
        : [],
    ),
    ...stepsOf(nodePool).flatMap((change) => {
      const pool = latest(change);
      return pool ? poolSteps(change, now).map((step) => toEntry(step, "resource_change", context.pool(pool))) : [];
    }),
    ...stepsOf(clusterEvent).flatMap((change) => eventEntry(change, context, now) ?? []),
  ];
  return sortBy(entries, ({ at }) => at);
}

const latest = <R extends ResourceRecord>({ before, after }: Change<R>) => after ?? before;

/** After a relist, an object that was deleted and made again under its name looks like one that changed. */
const splitReplacement = <R extends ResourceRecord>({ before, after }: Change<R>): Change<R>[] =>
  before && after && before.uid !== after.uid ? [{ before }, { after }] : [{ before, after }];

type About = Pick<ActivityRecord, "subject" | "pool" | "claim" | "node"> & { createdAt?: number };

function toEntry(
  { tag = "", ...step }: LifecycleStep,
  source: ActivityRecord["source"],
  { createdAt, ...about }: About,
): ActivityRecord {
  const { uid, ref } = about.subject;
  const since = isProvisioning(step) && about.claim ? createdAt : step.since;
  return { ...step, ...about, since, source, key: [uid ?? ref.name, ref.kind, step.code, tag].join("/") };
}

/** Knows the claims and nodes that exist, and also those that came and went within this refresh. */
function contextOf(inventory: Inventory, claimChanges: Change<NodeClaim>[], nodeChanges: Change<Node>[]) {
  const byName = <R extends ResourceRecord>(kind: Kind<R>, changes: Change<R>[]) =>
    new Map([...changes.map(latest).filter(isDefined), ...inventory.list(kind)].map((each) => [each.name, each]));
  const [claims, nodes] = [byName(nodeClaim, claimChanges), byName(node, nodeChanges)];
  const claimsByNode = new Map([...claims.values()].map((each) => [each.nodeName, each]));

  function poolOf(record: ResourceRecord) {
    const pool = declaredPool(record);
    return pool && identityOf(inventory, nodePool, pool);
  }
  return {
    claims,
    nodes,
    pool(record: ResourceRecord): About {
      const subject = identityOf(inventory, nodePool, record);
      return { subject, pool: subject };
    },
    claim(record: ResourceRecord & { nodeName?: string }): About {
      const subject = identityOf(inventory, nodeClaim, record);
      const { nodeName: name, createdAt } = record;
      const machine = name ? identityOf(inventory, node, nodes.get(name) ?? { name }) : undefined;
      return { subject, claim: subject, pool: poolOf(record), node: machine, createdAt };
    },
    node(record: Node): About {
      const subject = identityOf(inventory, node, record);
      const owner = record.owner?.kind === nodeClaim.kind ? record.owner : claimsByNode.get(record.name);
      return { subject, node: subject, pool: poolOf(record), claim: owner && identityOf(inventory, nodeClaim, owner) };
    },
  };
}
type Context = ReturnType<typeof contextOf>;

function eventEntry(
  { before, after: event }: Change<ClusterEvent>,
  context: Context,
  now: number,
): ActivityRecord | undefined {
  if (!event || (before?.count === event.count && before.at === event.at)) return undefined;
  const meaning = meaningOf(event);
  const about = meaning && aboutEvent(event, context);
  if (!meaning || !about) return undefined;
  const { uid, name, count, reason, message, at = now } = event;
  return toEntry({ ...meaning, tag: `${uid ?? name}/${count}`, at, reason, message }, "k8s_event", about);
}

function aboutEvent({ subject: { group, kind, name, uid } }: ClusterEvent, context: Context): About | undefined {
  if (kind === node.kind) {
    const machine = context.nodes.get(name);
    return machine && declaredPool(machine) && context.node(machine);
  }
  if (group !== nodePool.group && group !== "") return undefined;
  if (kind === nodePool.kind) return context.pool({ name, uid });
  if (kind !== nodeClaim.kind) return undefined;
  const claim = context.claims.get(name);
  return context.claim(claim && (uid ?? claim.uid) === claim.uid ? claim : { name, uid });
}
