export type ManifestPath = readonly (string | number)[];

export interface ManifestFault {
  /**
   * `unreadable`: the pod cannot be worked out. `unknown_field`: the same, unless the cluster is newer than the schema.
   * `refused`: the meaning is clear, but Kubernetes would refuse it. `warning`: Kubernetes would accept it.
   */
  severity: "unreadable" | "unknown_field" | "refused" | "warning";
  path: ManifestPath;
  /** Continues a sentence that starts with the path. */
  message: string;
}

export type ManifestFaults = Generator<ManifestFault>;

const faultOf =
  (severity: ManifestFault["severity"]) =>
  (path: ManifestPath, message: string): ManifestFault => ({ severity, path, message });

export const unreadable = faultOf("unreadable");
export const unknownField = faultOf("unknown_field");
export const refused = faultOf("refused");
export const warning = faultOf("warning");
