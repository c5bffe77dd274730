import type { Kind } from "../../resources/kind.ts";
import { findKinds, KINDS, kindsWith } from "../../resources/registry.ts";
import type { ConfigPath, Fault } from "../faults.ts";
import { clustersOf, customResources, type WrittenTarget } from "../resolve.ts";
import type { ConfigFile } from "../schema.ts";
import { nearest } from "../suggest.ts";
import { checkClusterName } from "./names.ts";

/** Each target must be able to match something: one that cannot would leave its component unknown for good. */
export function* checkTargets(file: ConfigFile): Generator<Fault> {
  const kinds = kindsWith(customResources(file));
  for (const [index, resource] of file.resources.entries()) yield* checkKind(resource, ["resources", index], kinds);
  for (const [index, { targets }] of file.components.entries()) {
    for (const [place, target] of targets.entries()) {
      if (!("kind" in target)) continue;
      const path = ["components", index, "targets", place];
      yield* checkClusters(target, path, file);
      yield* checkKind(target, path, kinds);
      yield* checkNamespace(target, path);
      yield* checkIsRead(target, path, file);
    }
  }
}

function* checkClusters(target: WrittenTarget, path: ConfigPath, file: ConfigFile): Generator<Fault> {
  const { cluster, clusters } = target;
  const count = clustersOf(target, file).length;
  yield* checkClusterName(cluster, [...path, "cluster"], file);
  if (cluster && clusters) {
    yield { path: [...path, "clusters"], message: "cannot go with cluster. Keep one of them." };
  } else if (count === 0 && clusters) {
    yield { path: [...path, "clusters"], message: "matches no cluster. Compare it with the clusters' labels." };
  } else if (count === 0) {
    yield { path, message: "has no cluster to be in. Add one under clusters." };
  } else if (count > 1 && !clusters) {
    yield { path, message: "does not say which cluster it is in. Add cluster: NAME, or clusters: { LABEL: VALUE }." };
  }
}

function* checkIsRead(target: WrittenTarget, path: ConfigPath, file: ConfigFile): Generator<Fault> {
  const selected = clustersOf(target, file);
  const blind = file.clusters.find(
    ({ name, namespaces }) => selected.includes(name) && namespaces && !namespaces.includes(target.namespace ?? ""),
  );
  if (!blind) return;
  const message = `is outside the namespaces that are read in "${blind.name}": ${blind.namespaces?.join(", ")}.`;
  yield { path, message: `${message} Add its namespace there, or remove it.` };
}

function* checkKind(
  wanted: { group?: string; kind: string },
  path: ConfigPath,
  kinds: readonly Kind[],
): Generator<Fault> {
  const message = kindProblem(wanted, kinds);
  if (message) yield { path: [...path, "kind"], message };
}

function kindProblem({ group, kind }: { group?: string; kind: string }, kinds: readonly Kind[]): string | undefined {
  const groups = findKinds(kinds, { group, kind }).map((found) => `"${found.group}"`);
  if (groups.length > 1) return `is in several API groups. Add group: ${groups.join(" or ")}.`;
  if (findKinds(KINDS, { group, kind }).length > 0 || (group === undefined && groups.length === 1)) return undefined;

  // Custom resources have a dot in their group, so a known kind in any other group is a slip.
  const [elsewhere] = findKinds(KINDS, { kind });
  if (elsewhere && !group?.includes(".")) return `is in another API group. Write group: "${elsewhere.group}".`;

  const neighbours = KINDS.filter((known) => known.group === (group ?? known.group));
  const near = nearest(
    kind,
    neighbours.map((known) => known.kind),
  );
  if (near && findKinds(KINDS, { group, kind: near }).length === 0) return "has no health of its own to follow.";
  if (near) return `is not a known kind. Did you mean "${near}"?`;
  if (group === undefined)
    return "is not a built-in kind. For a custom resource, add its group, like group: example.com.";
  return group === "" ? "is not collected. Name the workload behind it, or check a URL." : undefined;
}

function* checkNamespace(target: WrittenTarget, path: ConfigPath): Generator<Fault> {
  // Only the cluster knows whether a custom kind is namespaced.
  const [kind] = findKinds(KINDS, target);
  if (kind?.namespaced && !target.namespace) {
    yield { path: [...path, "namespace"], message: `is missing. Each ${kind.kind} is in a namespace: add it.` };
  } else if (kind && !kind.namespaced && target.namespace) {
    yield { path: [...path, "namespace"], message: `does not apply. No ${kind.kind} is in a namespace: remove it.` };
  }
}
