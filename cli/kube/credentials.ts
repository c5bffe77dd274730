import type { OutgoingHttpHeaders } from "node:http";
import { runExecPlugin } from "./exec-plugin.ts";
import type { KubeCluster, KubeUser } from "./kubeconfig.ts";
import { oidcToken } from "./oidc.ts";
import { readNamedFile, readPem } from "./pem.ts";

export interface Credentials {
  authorization?: string;
  cert?: string;
  key?: string;
  /** When an exec plugin's credential ends. Absent for the other kinds. */
  expiresAt?: number;
}

/** Chooses among a user's credentials in kubectl's order: an exec plugin runs only if there is no other. */
export async function credentialsOf(user: KubeUser, cluster: KubeCluster): Promise<Credentials> {
  const cert = await readPem(user, "client-certificate");
  const key = cert && (await readPem(user, "client-key"));
  const authorization = await authorizationOf(user);
  if (authorization || cert || !user.exec) return { authorization, cert, key };

  const { token, expiresAt = Number.POSITIVE_INFINITY, ...certificate } = await runExecPlugin(user.exec, cluster);
  return { authorization: token && `Bearer ${token}`, expiresAt, ...certificate };
}

async function authorizationOf(user: KubeUser): Promise<string | undefined> {
  const { username, password = "", "auth-provider": provider } = user;
  const token = await tokenOf(user);
  if (token) return `Bearer ${token}`;
  if (username) return `Basic ${Buffer.from(`${username}:${password}`).toString("base64")}`;
  return provider && `Bearer ${await oidcToken(provider.config)}`;
}

/** The file wins, because it is what gets rotated. */
async function tokenOf({ token, tokenFile }: KubeUser): Promise<string | undefined> {
  if (!tokenFile) return token;
  const stored = await readNamedFile("tokenFile", tokenFile).catch((error) => {
    if (!token) throw error;
  });
  return stored?.trim() || token;
}

// https://kubernetes.io/docs/reference/access-authn-authz/authentication/#user-impersonation
export function impersonationOf(user: KubeUser): OutgoingHttpHeaders {
  const extras = Object.entries(user["as-user-extra"] ?? {});
  const headers: [string, string | string[] | undefined][] = [
    ["impersonate-user", user.as],
    ["impersonate-uid", user["as-uid"]],
    ["impersonate-group", user["as-groups"]],
    ...extras.map(([key, values]): [string, string[]] => [`impersonate-extra-${encodeURIComponent(key)}`, values]),
  ];
  // Node writes each character of a header as one byte, and the API server reads UTF-8.
  const asBytes = (value: string) => Buffer.from(value).toString("latin1");
  return Object.fromEntries(
    headers.flatMap(([name, values]) => (values?.length ? [[name, [values].flat().map(asBytes)]] : [])),
  );
}
