import { sortBy } from "../../shared/lib/collections.ts";

/** Many fields of other kinds are called required and are not, so only these kinds keep that mark. */
const WORKLOADS = [
  ...["Deployment", "ReplicaSet", "StatefulSet", "DaemonSet"].map((kind) => `apps.v1.${kind}`),
  "batch.v1.CronJob",
];

/** The OpenAPI document calls these required, but the API server has a default for them or accepts none. */
const NOT_ENFORCED = [
  "HTTPHeader.value",
  "ISCSIVolumeSource.lun",
  "PodFailurePolicyOnPodConditionsPattern.status",
  "Sysctl.value",
];

/** Types whose JSON is not what their definition says, or is free-form. */
const SPECIAL = { Quantity: "quantity", IntOrString: "int-or-string", Time: "string", MicroTime: "string" };

const shortName = (id) => id.split(".").slice(-3).join(".");

/**
 * The field names and types of every kind that a real API server can create, from its OpenAPI documents, in the
 * notation that shared/planning/manifest/schema.ts reads. Descriptions and `status` are left out.
 */
export async function deriveSchema(plane) {
  // The index is JSON that is served as plain text.
  const { paths } = JSON.parse(await plane.request("GET", "/openapi/v3"));
  const versions = Object.keys(paths).filter((path) => /^(api|apis\/[^/]+)\/v\d+$/.test(path));
  const definitions = {};
  const kinds = {};
  const types = {};
  let marksRequired = true;

  function typeOf(schema) {
    const id = (schema.$ref ?? schema.allOf?.[0].$ref)?.split("/").at(-1);
    if (id) return SPECIAL[id.split(".").at(-1)] ?? define(id);
    if (schema.enum) return schema.enum.join("|").concat(schema.enum.length === 1 ? "|" : "");
    if (schema.type === "array") return `[${typeOf(schema.items)}]`;
    if (schema.additionalProperties) return `{${typeOf(schema.additionalProperties)}}`;
    return ["string", "integer", "boolean"].includes(schema.type) ? schema.type : "any";
  }

  function define(id) {
    const { properties, required = [] } = definitions[id];
    if (!properties || id.endsWith(".JSONSchemaProps")) return "any";
    const name = shortName(id);
    if (types[name]) return name;
    types[name] = {};
    for (const [field, schema] of Object.entries(properties)) {
      const isRequired =
        marksRequired && required.includes(field) && !NOT_ENFORCED.includes(`${id.split(".").at(-1)}.${field}`);
      const isStatus = field === "status" && "metadata" in properties;
      types[name][field] = isStatus ? "any" : typeOf(schema) + (isRequired ? "!" : "");
    }
    return name;
  }

  for (const path of versions) {
    Object.assign(definitions, (await plane.request("GET", `/openapi/v3/${path}`)).components.schemas);
  }
  for (const kind of WORKLOADS) define(`io.k8s.api.${kind}`);
  marksRequired = false;
  for (const path of versions) {
    const { groupVersion, resources } = await plane.request("GET", `/${path}`);
    for (const { kind } of resources.filter(({ name, verbs }) => !name.includes("/") && verbs.includes("update"))) {
      const id = Object.keys(definitions).find((id) =>
        definitions[id]["x-kubernetes-group-version-kind"]?.some(
          (one) => one.kind === kind && [one.group, one.version].filter(Boolean).join("/") === groupVersion,
        ),
      );
      kinds[`${groupVersion} ${kind}`] = define(id);
    }
  }
  const { major, minor } = await plane.request("GET", "/version");
  const sorted = (object) => Object.fromEntries(sortBy(Object.entries(object), ([key]) => key));
  return { version: `${major}.${minor}`, kinds: sorted(kinds), types: sorted(types) };
}
