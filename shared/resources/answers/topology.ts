import { refKey } from "../../kubernetes/object.ts";
import { groupBy } from "../../lib/collections.ts";
import { invalidRequest, notFound } from "../../lib/errors.ts";
import type { Inventory } from "../inventory.ts";
import { refOf } from "../kind.ts";
import { freshnessOf, type InventoryReader, requireRecords } from "./freshness.ts";
import { type Found, kindsNamed, listable, summarize } from "./list.ts";
import { type IsHere, keyOfMember, MemberFinder } from "./members.ts";
import type { Topology, TopologyMember, TopologyQuery } from "./model.ts";

const MOST_MEMBERS = 2000;

export function topologyOf(query: TopologyQuery, reader: InventoryReader, isHere: IsHere): Topology {
  const { inventory } = reader;
  const root = findOwner(query, reader);
  const owner = summarize(root, inventory);
  const members = explore(root, new MemberFinder(inventory, isHere), inventory);
  const byParent = groupBy(members.slice(0, MOST_MEMBERS), ({ parent }) => refKey(parent));
  const beneath = ({ ref }: Pick<TopologyMember, "ref">): TopologyMember[] =>
    (byParent.get(refKey(ref)) ?? []).flatMap((member) => [member, ...beneath(member)]);
  return {
    kind: "Topology",
    spec: { owner, resources: beneath(owner) },
    truncated: members.length > MOST_MEMBERS,
    ...freshnessOf(listable(inventory), reader),
  };
}

function findOwner(query: TopologyQuery, reader: InventoryReader): Found {
  const { namespace, name } = query;
  const kinds = kindsNamed(query, reader.inventory);
  requireRecords(kinds, reader);
  const [found, second] = kinds.flatMap((kind) => {
    const record = reader.inventory.get(kind, name, namespace);
    return record ? [{ kind, record }] : [];
  });
  if (!found) {
    const where = namespace ? `in the namespace "${namespace}"` : 'outside a namespace. Give "namespace" if it has one';
    throw notFound(`There is no ${query.kind} "${name}" ${where}.`);
  }
  if (second)
    throw invalidRequest(`Both ${found.kind.group} and ${second.kind.group} have such an object. Give "group".`);
  return found;
}

/**
 * Searches breadth first, so that the limit drops the deepest objects. Each object is visited once, so a cycle ends.
 */
function explore(root: Found, finder: MemberFinder, inventory: Inventory): TopologyMember[] {
  const seen = new Set([keyOfMember(root)]);
  const queue = [{ owner: root, depth: 1 }];
  const members: TopologyMember[] = [];
  for (const { owner, depth } of queue) {
    const parent = refOf(owner.kind, owner.record);
    for (const member of finder.membersOf(owner)) {
      if (seen.has(keyOfMember(member))) continue;
      seen.add(keyOfMember(member));
      members.push({ ...("ref" in member ? member : summarize(member, inventory)), parent, depth });
      if (members.length > MOST_MEMBERS) return members;
      if ("record" in member) queue.push({ owner: member, depth: depth + 1 });
    }
  }
  return members;
}
