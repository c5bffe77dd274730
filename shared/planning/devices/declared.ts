import {
  type ClaimTemplate,
  claimTemplate,
  type DeviceClass,
  deviceClass,
  type ResourceClaim,
  resourceClaim,
} from "../../resources/devices.ts";
import type { Kind, ResourceRecord } from "../../resources/kind.ts";
import type { ManifestObject } from "../manifest/objects.ts";
import { conform } from "../manifest/schema.ts";

/** The objects of dynamic resource allocation that a manifest holds beside its workloads. */
export interface DeclaredDevices {
  classes: DeviceClass[];
  templates: ClaimTemplate[];
  claims: ResourceClaim[];
}

export function declareDevices(declared: DeclaredDevices, { kind, type, value }: ManifestObject): void {
  function read<R extends ResourceRecord>(wanted: Kind<R>): R[] {
    if (wanted.kind !== kind) return [];
    // The API server ignores a status that is applied. A version with no schema here has the same shape as v1.
    const typed = conform(type ?? `resource.v1.${kind}`, { ...value, status: undefined }, [], []);
    const record = wanted.read(typed);
    return record ? [record] : [];
  }
  declared.classes.push(...read(deviceClass));
  declared.templates.push(...read(claimTemplate));
  declared.claims.push(...read(resourceClaim));
}
