import { refKey } from "../../kubernetes/object.ts";
import { groupBy } from "../../lib/collections.ts";
import { invalidRequest, notFound } from "../../lib/errors.ts";
import { refOf } from "../kind.ts";
import { freshnessOf, requireRecords } from "./freshness.ts";
import { type Found, kindsNamed, listable, summarize } from "./list.ts";
import { type IsHere, keyOfMember, MemberFinder } from "./members.ts";
import type { Topology, TopologyMember, TopologyQuery } from "./model.ts";
import { type InventoryReader, lookUp } from "./reading.ts";

const MOST_MEMBERS = 2000;

export function topologyOf(query: TopologyQuery, reading: InventoryReader, isHere: IsHere): Topology {
  const root = findOwner(query, reading);
  const owner = summarize(root, reading);
  const members = explore(root, new MemberFinder(reading, isHere), reading);
  const byParent = groupBy(members.slice(0, MOST_MEMBERS), ({ parent }) => refKey(parent));
  const beneath = ({ ref }: Pick<TopologyMember, "ref">): TopologyMember[] =>
    (byParent.get(refKey(ref)) ?? []).flatMap((member) => [member, ...beneath(member)]);
  return {
    kind: "Topology",
    spec: { owner, resources: beneath(owner) },
    truncated: members.length > MOST_MEMBERS,
    ...freshnessOf(listable(reading.inventory), reading),
  };
}

function findOwner(query: TopologyQuery, reading: InventoryReader): Found {
  const { namespace, name } = query;
  const kinds = kindsNamed(query, reading.inventory);
  requireRecords(kinds, reading);
  const [found, rival] = kinds.flatMap((kind) => {
    const record = lookUp(kind, query, reading);
    return record ? [{ kind, record }] : [];
  });
  if (!found) {
    const where = namespace ? `in the namespace "${namespace}"` : 'outside a namespace. Give "namespace" if it has one';
    throw notFound(`There is no ${query.kind} "${name}" ${where}.`);
  }
  if (rival)
    throw invalidRequest(`Both ${found.kind.group} and ${rival.kind.group} have such an object. Give "group".`);
  return found;
}

/** Breadth first, so that the limit cuts off the leaves. Each object is taken once, which also ends a cycle. */
function explore(root: Found, finder: MemberFinder, reading: InventoryReader): TopologyMember[] {
  const seen = new Set([keyOfMember(root)]);
  const queue = [{ owner: root, depth: 1 }];
  const members: TopologyMember[] = [];
  for (const { owner, depth } of queue) {
    const parent = refOf(owner.kind, owner.record);
    for (const member of finder.membersOf(owner)) {
      if (seen.has(keyOfMember(member))) continue;
      seen.add(keyOfMember(member));
      members.push({ ...("ref" in member ? member : summarize(member, reading)), parent, depth });
      if (members.length > MOST_MEMBERS) return members;
      if ("record" in member) queue.push({ owner: member, depth: depth + 1 });
    }
  }
  return members;
}
