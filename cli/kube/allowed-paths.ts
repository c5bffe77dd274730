import type { CustomResource } from "../../shared/resources/custom.ts";
import { COLLECTED_RESOURCES } from "./collected-resources.ts";

const API_PATH = /^\/(?:api|apis\/(?<group>[a-z\d.-]+))\/v\d[a-z\d]*(?:\/(?<resource>.+))?$/;
const IN_A_NAMESPACE = /^namespaces\/[a-z\d-]+\//;
const ROOT_PATH = /^\/(?:version|api|apis|apis\/[a-z\d.-]+|api\/v1\/namespaces\/kube-system)$/;

/** Discovery, the cluster's identity, and the kinds that are collected. Never a Secret or a subresource. */
export function isCollectionPath(path: string, custom: readonly Pick<CustomResource, "group">[]): boolean {
  if (ROOT_PATH.test(path)) return true;
  const match = API_PATH.exec(path)?.groups;
  if (!match) return false;

  const { group = "", resource } = match;
  if (resource === undefined) return true;
  const listed = resource.replace(IN_A_NAMESPACE, "");
  const isRegistered = COLLECTED_RESOURCES.get(group)?.some(
    (each) => each === resource || (each === listed && !each.includes("/")),
  );
  // Only the cluster knows a custom kind's plural, so any list in its group passes. Secrets are in the core group.
  return isRegistered || (group !== "" && /^[a-z\d-]+$/.test(listed) && custom.some((kind) => kind.group === group));
}
