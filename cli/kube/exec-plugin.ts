import { execFile } from "node:child_process";
import { promisify } from "node:util";
import * as z from "zod";
import { parseJson } from "../../shared/lib/json.ts";
import { parseTime, SECOND } from "../../shared/lib/time.ts";
import { codeOf } from "../errors.ts";
import type { ExecPlugin, KubeCluster } from "./kubeconfig.ts";
import { readPem } from "./pem.ts";

// https://kubernetes.io/docs/reference/access-authn-authz/authentication/#client-go-credential-plugins
const ExecCredential = z.object({
  apiVersion: z.string().optional(),
  status: z.object({
    token: z.string().trim().nullish(),
    clientCertificateData: z.string().nullish(),
    clientKeyData: z.string().nullish(),
    expirationTimestamp: z.string().nullish(),
  }),
});

const TIME_LIMIT = 60 * SECOND;
const CONFIG_EXTENSION = "client.authentication.k8s.io/exec";

export async function runExecPlugin(plugin: ExecPlugin, cluster: KubeCluster) {
  const failure = (what: string) => new Error(`The exec plugin "${plugin.command}" ${what}`);
  const info = await execInfo(plugin, cluster);
  const output = await outputOf(plugin, info).catch((error) => {
    throw failure(describeFailure(error, plugin));
  });
  const credential = ExecCredential.safeParse(parseJson(output)).data;
  if (!credential) throw failure("did not print an ExecCredential.");

  const { apiVersion = plugin.apiVersion, status } = credential;
  if (apiVersion !== plugin.apiVersion) throw failure(`answered with another apiVersion than ${plugin.apiVersion}.`);
  const [token, cert, key] = [status.token, status.clientCertificateData, status.clientKeyData].map(
    (each) => each || undefined,
  );
  if (!token && !(cert && key)) throw failure("gave neither a token nor a certificate with its key.");
  return { token, cert, key, expiresAt: parseTime(status.expirationTimestamp) };
}

async function outputOf(plugin: ExecPlugin, info: object): Promise<string> {
  const env = {
    ...process.env,
    ...Object.fromEntries(plugin.env.map(({ name, value }) => [name, value])),
    KUBERNETES_EXEC_INFO: JSON.stringify(info),
  };
  const running = promisify(execFile)(plugin.command, plugin.args, { env, timeout: TIME_LIMIT });
  running.child.stdin?.end();
  const stop = () => running.child.kill();
  process.once("exit", stop);
  return (await running.finally(() => process.off("exit", stop))).stdout;
}

async function execInfo({ apiVersion, provideClusterInfo }: ExecPlugin, cluster: KubeCluster) {
  const ca = await readPem(cluster, "certificate-authority");
  const described = {
    server: cluster.server,
    "tls-server-name": cluster["tls-server-name"],
    "insecure-skip-tls-verify": cluster["insecure-skip-tls-verify"] || undefined,
    "certificate-authority-data": ca && Buffer.from(ca).toString("base64"),
    "proxy-url": cluster["proxy-url"],
    "disable-compression": cluster["disable-compression"] || undefined,
    config: cluster.extensions?.find(({ name }) => name === CONFIG_EXTENSION)?.extension ?? null,
  };
  const spec = { interactive: false, ...(provideClusterInfo && { cluster: described }) };
  return { apiVersion, kind: "ExecCredential", spec };
}

/** Never quotes the plugin's arguments or its standard output, which may hold a credential. */
function describeFailure(error: unknown, { installHint = "" }: ExecPlugin): string {
  if (codeOf(error) === "ENOENT") return `is not installed. ${installHint}`.trim();
  if (codeOf(error) === "EACCES") return "is not executable.";
  if (!(error instanceof Error && "stderr" in error)) return `could not be run (${codeOf(error)}).`;
  if ("killed" in error && error.killed) return "did not finish within a minute. Does it wait for a sign-in?";
  return `failed: ${String(error.stderr).trim().split("\n").at(-1)?.slice(0, 300) || "it gave no reason."}`;
}
