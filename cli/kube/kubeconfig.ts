import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, dirname, join, resolve } from "node:path";
import type { Cluster, Context, KubeConfig, User } from "@kubernetes/client-node";
import * as z from "zod";
import { configFaults, wording } from "../../shared/config/faults.ts";
import { mapValues } from "../../shared/config/placeholders.ts";
import { Flag } from "../../shared/config/values.ts";
import { UserError } from "../errors.ts";
import { readYamlFile } from "../yaml-file.ts";
import { ExecPlugin } from "./exec-plugin.ts";

const Text = z.coerce.string().trim();
const Setting = Text.optional().transform((value) => value || undefined);
const Name = z.union([z.string(), z.number(), z.boolean()]).transform(String);

const WireCluster = z.object({
  server: Text.default(""),
  "certificate-authority": Setting,
  "certificate-authority-data": Setting,
  "insecure-skip-tls-verify": Flag.default(false),
  "tls-server-name": Setting,
  "proxy-url": Setting,
});

const WireUser = z.object({
  token: Setting,
  tokenFile: Setting,
  "client-certificate": Setting,
  "client-certificate-data": Setting,
  "client-key": Setting,
  "client-key-data": Setting,
  username: Setting,
  password: Setting,
  as: Setting,
  exec: ExecPlugin.optional(),
  "auth-provider": z.unknown().optional(),
});

const WireContext = z.object({ cluster: Text.default(""), user: Text.default("") });

const WireKubeconfig = z.object({
  "current-context": Setting,
  clusters: z.array(z.object({ name: Name, cluster: WireCluster.prefault({}) })).default([]),
  users: z.array(z.object({ name: Name, user: WireUser.prefault({}) })).default([]),
  contexts: z.array(z.object({ name: Name, context: WireContext.prefault({}) })).default([]),
});

const usualPlace = () => process.env.KUBECONFIG || join(homedir(), ".kube", "config");

export const kubeconfigPaths = (flag: string | undefined): string[] =>
  flag === undefined ? usualPlace().split(delimiter).filter(existsSync) : [flag];

/**
 * Merges files as kubectl does: the first to define a name wins.
 * The client library's own loader refuses repeated names, skips `tokenFile` and falls back on localhost.
 */
export async function loadKubeconfig(flag: string | undefined): Promise<KubeConfig> {
  const paths = kubeconfigPaths(flag);
  if (paths.length === 0) {
    throw new UserError(`There is no kubeconfig at ${usualPlace()}. Give --kubeconfig FILE, or set KUBECONFIG.`);
  }
  const files = await Promise.all(paths.map(readKubeconfig));
  const kubeconfig = await emptyKubeconfig();
  kubeconfig.loadFromOptions({
    clusters: firstOfEachName(files.flatMap(({ clusters }) => clusters)),
    users: firstOfEachName(files.flatMap(({ users }) => users)),
    contexts: firstOfEachName(files.flatMap(({ contexts }) => contexts)),
    currentContext: files.find(({ currentContext }) => currentContext)?.currentContext ?? "",
  });
  return kubeconfig;
}

const firstOfEachName = <T extends { name: string }>(entries: T[]): T[] =>
  entries.filter(({ name }, index) => entries.findIndex((other) => other.name === name) === index);

async function readKubeconfig(path: string) {
  const file = await readYamlFile(path);
  const withoutNulls = mapValues(file.value ?? {}, (value) => value ?? undefined);
  const { data, error } = WireKubeconfig.safeParse(withoutNulls, { error: wording });
  if (error) throw file.error(configFaults(error.issues));

  const beside = (name: string | undefined) => name && resolve(dirname(path), name);
  return {
    currentContext: data["current-context"],
    clusters: data.clusters.map(({ name, cluster }) => toCluster(name, cluster, beside)),
    users: data.users.map(({ name, user }) => toUser(name, user, beside)),
    contexts: data.contexts.map(({ name, context }): Context => ({ name, ...context })),
  };
}

type Beside = (file: string | undefined) => string | undefined;

const toCluster = (name: string, cluster: z.infer<typeof WireCluster>, beside: Beside): Cluster => ({
  name,
  server: cluster.server.replace(/\/+$/, "").replace(/^(?!https?:\/\/)(?=.)/i, "https://"),
  caFile: beside(cluster["certificate-authority"]),
  caData: cluster["certificate-authority-data"],
  skipTLSVerify: cluster["insecure-skip-tls-verify"],
  tlsServerName: cluster["tls-server-name"],
  proxyUrl: cluster["proxy-url"],
});

const toUser = (name: string, { exec, tokenFile, ...user }: z.infer<typeof WireUser>, beside: Beside): User => ({
  name,
  token: user.token,
  certFile: beside(user["client-certificate"]),
  certData: user["client-certificate-data"],
  keyFile: beside(user["client-key"]),
  keyData: user["client-key-data"],
  username: user.username,
  password: user.password,
  impersonateUser: user.as,
  // A bare command is looked for on PATH.
  exec: exec && { ...exec, command: /[\\/]/.test(exec.command) ? beside(exec.command) : exec.command },
  authProvider: tokenFile ? { name: "tokenFile", config: { tokenFile: beside(tokenFile) } } : user["auth-provider"],
});

/** The Kubernetes client is imported here because it is slow to load, and most commands do not need it. */
export const emptyKubeconfig = async (): Promise<KubeConfig> =>
  new (await import("@kubernetes/client-node")).KubeConfig();
