import { execFile } from "node:child_process";
import { promisify } from "node:util";
import type { Cluster } from "@kubernetes/client-node";
import * as z from "zod";
import { parseTime, SECOND } from "../../shared/lib/time.ts";
import { codeOf } from "../errors.ts";

// https://kubernetes.io/docs/reference/access-authn-authz/authentication/#client-go-credential-plugins
export const ExecPlugin = z.object({
  apiVersion: z.string().default("client.authentication.k8s.io/v1"),
  command: z.string().min(1),
  args: z.array(z.coerce.string()).default([]),
  env: z.array(z.object({ name: z.string(), value: z.coerce.string().default("") })).default([]),
  provideClusterInfo: z.boolean().default(false),
  installHint: z.string().optional(),
});
type ExecPlugin = z.infer<typeof ExecPlugin>;

const ExecCredential = z.object({
  status: z.object({
    token: z.string().trim().optional(),
    clientCertificateData: z.string().optional(),
    clientKeyData: z.string().optional(),
    expirationTimestamp: z.string().nullish(),
  }),
});

const TIME_LIMIT = 60 * SECOND;

/** The client library's own runner has no time limit, and omits KUBERNETES_EXEC_INFO, which some plugins require. */
export async function runExecPlugin(plugin: ExecPlugin, cluster: Cluster) {
  const env = {
    ...process.env,
    ...Object.fromEntries(plugin.env.map(({ name, value }) => [name, value])),
    KUBERNETES_EXEC_INFO: JSON.stringify(execInfo(plugin, cluster)),
  };
  const running = promisify(execFile)(plugin.command, plugin.args, { env, timeout: TIME_LIMIT });
  running.child.stdin?.end();
  const stop = () => running.child.kill();
  process.once("exit", stop);
  try {
    const { status } = ExecCredential.parse(JSON.parse((await running).stdout));
    const { token, clientCertificateData: cert, clientKeyData: key } = status;
    return { token, cert, key, expiresAt: parseTime(status.expirationTimestamp) };
  } catch (error) {
    throw new Error(`The exec plugin "${plugin.command}" ${describeFailure(error, plugin)}`);
  } finally {
    process.off("exit", stop);
  }
}

function execInfo({ apiVersion, provideClusterInfo }: ExecPlugin, { server, caData, tlsServerName }: Cluster) {
  const cluster = { server, "certificate-authority-data": caData, "tls-server-name": tlsServerName };
  return { apiVersion, kind: "ExecCredential", spec: { interactive: false, ...(provideClusterInfo && { cluster }) } };
}

/** Never quotes the plugin's arguments or its standard output, which may hold a credential. */
function describeFailure(error: unknown, { installHint = "" }: ExecPlugin): string {
  if (codeOf(error) === "ENOENT") return `is not installed. ${installHint}`.trim();
  if (codeOf(error) === "EACCES") return "is not executable.";
  if (!(error instanceof Error && "stderr" in error)) return "did not print an ExecCredential.";
  if ("killed" in error && error.killed) return "did not finish within a minute. Does it wait for a sign-in?";
  return `failed: ${String(error.stderr).trim().split("\n").at(-1)?.slice(0, 300) || "it gave no reason."}`;
}
