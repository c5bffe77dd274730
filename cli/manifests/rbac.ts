import type { Config } from "../../shared/config/config.ts";
import { suggest } from "../../shared/config/suggest.ts";
import { groupBy, sortBy, unique } from "../../shared/lib/collections.ts";
import type { Kind } from "../../shared/resources/kind.ts";
import { kindsWith } from "../../shared/resources/registry.ts";
import { document } from "./document.ts";

const API = "rbac.authorization.k8s.io";
const NAME = "fleetlamp";

/** This namespace's UID identifies the cluster, so that one rebuilt at the same address is noticed. */
export const IDENTITY = { plural: "namespaces", name: "kube-system" };

export const verbsFor = ({ only, polled }: Kind): string[] => (only ? ["get"] : polled ? ["list"] : ["list", "watch"]);

interface RbacOptions {
  namespace?: string;
  token?: boolean;
  /** If it has `namespaces`, the roles cover only those. */
  cluster?: string;
  /** The API groups to keep. (default: all that Fleetlamp can read) */
  groups?: string[];
}

export function rbacManifest(config: Config, options: RbacOptions): string {
  const { namespace = NAME, token = false, groups, cluster } = options;
  const names = config.clusters.map(({ name }) => name);
  if (cluster !== undefined && names.length > 0 && !names.includes(cluster))
    throw new Error(`The config has no cluster "${cluster}". ${suggest(cluster, names)}`);
  return document(
    [
      "Read-only access for Fleetlamp. Apply it to each cluster: fleetlamp manifest rbac | kubectl apply -f -",
      ...(groups
        ? ["It covers the API groups that this cluster serves today. Apply it again after you install another."]
        : []),
      tokenNote(namespace, token),
    ],
    ...accessObjects(config, options),
    ...(token ? [lastingToken(namespace)] : []),
  );
}

/** The namespace, the service account and its roles. */
export function accessObjects(config: Config, { namespace = NAME, groups, cluster }: RbacOptions): object[] {
  const kinds = kindsWith(config.resources.map((custom) => ({ plural: usualPlural(custom.kind), ...custom }))).filter(
    ({ group }) => groups?.includes(group) ?? true,
  );
  const account = { name: NAME, namespace };
  const ownNamespace = { apiVersion: "v1", kind: "Namespace", metadata: { name: namespace } };
  const serviceAccount = {
    apiVersion: "v1",
    kind: "ServiceAccount",
    metadata: account,
    automountServiceAccountToken: false,
  };
  const namespaces = config.clusters.find(({ name }) => name === cluster)?.namespaces;
  if (namespaces) {
    const rules = listRules(kinds.filter(({ namespaced, only }) => namespaced && !only));
    // A tenant may not create a namespace, not even one that exists.
    return [
      ...(namespaces.includes(namespace) ? [] : [ownNamespace]),
      serviceAccount,
      ...namespaces.flatMap((each) => grant("Role", { name: NAME, namespace: each }, rules, account)),
    ];
  }

  const single = kinds.flatMap((kind) => (kind.only ? [{ ...kind, only: kind.only }] : []));
  const roles = [...groupBy(single, ({ only }) => only.namespace)].flatMap(([namespace, kinds]) => {
    const rules = kinds.map(({ group, plural, only }) => getOne(group, plural, only.name));
    return grant("Role", { name: NAME, namespace }, rules, account);
  });
  const clusterRules = [getOne("", IDENTITY.plural, IDENTITY.name), ...listRules(kinds.filter(({ only }) => !only))];
  return [ownNamespace, serviceAccount, ...grant("ClusterRole", { name: NAME }, clusterRules, account), ...roles];
}

/** As the tools that scaffold custom resources spell it. A lower-case name that ends in s is taken as a plural. */
function usualPlural(kind: string): string {
  const name = kind.toLowerCase();
  if (name === kind && /[^s]s$/.test(name)) return name;
  return /(s|x|ch|sh)$/.test(name) ? `${name}es` : `${name.replace(/(?<=[^aeiou])y$/, "ie")}s`;
}

const getOne = (group: string, plural: string, name: string) => ({
  apiGroups: [group],
  resources: [plural],
  resourceNames: [name],
  verbs: ["get"],
});

function listRules(kinds: Kind[]) {
  const ordered = sortBy(
    kinds,
    ({ group }) => group,
    ({ plural }) => plural,
  );
  return [...groupBy(ordered, (kind) => `${kind.group} ${verbsFor(kind)}`).values()].map((alike) => ({
    apiGroups: unique(alike.map(({ group }) => group)),
    resources: unique(alike.map(({ plural }) => plural)),
    verbs: unique(alike.flatMap(verbsFor)),
  }));
}

const grant = (kind: "Role" | "ClusterRole", metadata: object, rules: object[], account: object) => [
  { apiVersion: `${API}/v1`, kind, metadata, rules },
  {
    apiVersion: `${API}/v1`,
    kind: `${kind}Binding`,
    metadata,
    roleRef: { apiGroup: API, kind, name: NAME },
    subjects: [{ kind: "ServiceAccount", ...account }],
  },
];

const lastingToken = (namespace: string) => ({
  apiVersion: "v1",
  kind: "Secret",
  metadata: { name: `${NAME}-token`, namespace, annotations: { "kubernetes.io/service-account.name": NAME } },
  type: "kubernetes.io/service-account-token",
});

const tokenNote = (namespace: string, token: boolean) =>
  token
    ? `Then read the token:\n  kubectl -n ${namespace} get secret ${NAME}-token -o go-template='{{.data.token | base64decode}}'`
    : `Then make a token, or print this again with --token for one that does not expire:\n  kubectl -n ${namespace} create token ${NAME} --duration=8760h`;
