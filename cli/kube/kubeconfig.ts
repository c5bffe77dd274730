import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, dirname, join, resolve } from "node:path";
import * as z from "zod";
import { configFaults, wording } from "../../shared/config/faults.ts";
import { mapValues } from "../../shared/config/placeholders.ts";
import { Flag } from "../../shared/config/values.ts";
import { UserError } from "../errors.ts";
import { readYamlFile } from "../yaml-file.ts";

// https://kubernetes.io/docs/reference/config-api/kubeconfig.v1/
const Text = z.coerce.string().trim();
const Setting = Text.optional().transform((value) => value || undefined);
const Name = z.union([z.string(), z.number(), z.boolean()]).transform(String);

const ClusterFields = z.object({
  server: Text.default("").transform((url) => url.replace(/\/+$/, "").replace(/^(?!https?:\/\/)(?=.)/i, "https://")),
  "certificate-authority": Setting,
  "certificate-authority-data": Setting,
  "insecure-skip-tls-verify": Flag.optional(),
  "tls-server-name": Setting,
  "proxy-url": Setting,
  "disable-compression": Flag.optional(),
  extensions: z.array(z.object({ name: Name, extension: z.unknown().optional() })).optional(),
});

const ExecFields = z.object({
  apiVersion: z.string().default("client.authentication.k8s.io/v1"),
  command: z.string().default(""),
  args: z.array(z.coerce.string()).default([]),
  env: z.array(z.object({ name: z.string(), value: z.coerce.string().default("") })).default([]),
  provideClusterInfo: Flag.default(false),
  installHint: z.string().optional(),
  interactiveMode: Setting,
});

const UserFields = z.object({
  token: Setting,
  tokenFile: Setting,
  "client-certificate": Setting,
  "client-certificate-data": Setting,
  "client-key": Setting,
  "client-key-data": Setting,
  username: Setting,
  password: Setting,
  as: Setting,
  "as-uid": Setting,
  "as-groups": z.array(Text).optional(),
  "as-user-extra": z.record(z.string(), z.array(Text).default([])).optional(),
  exec: ExecFields.optional(),
  "auth-provider": z.object({ name: Text.default(""), config: z.record(z.string(), Setting).default({}) }).optional(),
});

const ContextFields = z.object({ cluster: Text.default(""), user: Text.default("") });

const KubeconfigFile = z.object({
  "current-context": Setting,
  clusters: z.array(z.object({ name: Name, cluster: ClusterFields.prefault({}) })).default([]),
  users: z.array(z.object({ name: Name, user: UserFields.prefault({}) })).default([]),
  contexts: z.array(z.object({ name: Name, context: ContextFields.prefault({}) })).default([]),
});

/** Fields have the names that they have in the file, and paths are absolute. */
export type KubeCluster = Partial<z.infer<typeof ClusterFields>> & {
  name: string;
  server: string;
  /** No field of a kubeconfig: the `headers` of a cluster that fleetlamp.yaml describes itself. */
  headers?: Record<string, string>;
};
export type KubeUser = Partial<z.infer<typeof UserFields>> & { name: string };
export type ExecPlugin = z.infer<typeof ExecFields>;

interface Entries {
  clusters: KubeCluster[];
  users: KubeUser[];
  contexts: (z.infer<typeof ContextFields> & { name: string })[];
  currentContext?: string;
}

/** Several files, merged as kubectl merges them: the first to define a name wins. */
export class Kubeconfig implements Entries {
  readonly clusters: Entries["clusters"];
  readonly users: Entries["users"];
  readonly contexts: Entries["contexts"];
  readonly currentContext: string | undefined;

  constructor(files: readonly Entries[]) {
    this.clusters = firstOfEachName(files.flatMap(({ clusters }) => clusters));
    this.users = firstOfEachName(files.flatMap(({ users }) => users));
    this.contexts = firstOfEachName(files.flatMap(({ contexts }) => contexts));
    this.currentContext = files.find(({ currentContext }) => currentContext)?.currentContext;
  }

  getCurrentContext(): string {
    return this.currentContext ?? "";
  }
}

const usualPlace = () => process.env.KUBECONFIG || join(homedir(), ".kube", "config");

export const kubeconfigPaths = (flag: string | undefined): string[] =>
  flag === undefined ? usualPlace().split(delimiter).filter(existsSync) : [flag];

export async function loadKubeconfig(flag: string | undefined): Promise<Kubeconfig> {
  const paths = kubeconfigPaths(flag);
  if (paths.length === 0) {
    throw new UserError(`There is no kubeconfig at ${usualPlace()}. Give --kubeconfig FILE, or set KUBECONFIG.`);
  }
  return new Kubeconfig(await Promise.all(paths.map(readKubeconfig)));
}

const firstOfEachName = <T extends { name: string }>(entries: T[]): T[] =>
  entries.filter(({ name }, index) => entries.findIndex((other) => other.name === name) === index);

async function readKubeconfig(path: string): Promise<Entries> {
  const file = await readYamlFile(path);
  const withoutNulls = mapValues(file.value ?? {}, (value) => value ?? undefined);
  const { data, error } = KubeconfigFile.safeParse(withoutNulls, { error: wording });
  if (error) throw file.error(configFaults(error.issues));

  const beside = (name: string | undefined) => name && resolve(dirname(path), name);
  // A bare command is looked for on PATH.
  const program = (command: string) => (/[\\/]/.test(command) ? resolve(dirname(path), command) : command);
  return {
    currentContext: data["current-context"],
    clusters: data.clusters.map(({ name, cluster }) => ({
      ...cluster,
      name,
      "certificate-authority": beside(cluster["certificate-authority"]),
    })),
    users: data.users.map(({ name, user }) => ({
      ...user,
      name,
      tokenFile: beside(user.tokenFile),
      "client-certificate": beside(user["client-certificate"]),
      "client-key": beside(user["client-key"]),
      exec: user.exec && { ...user.exec, command: program(user.exec.command) },
    })),
    contexts: data.contexts.map(({ name, context }) => ({ name, ...context })),
  };
}
