import { generateKeyPairSync, randomUUID } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { run } from "../programs.ts";

export const CONTEXT = "test";

/** An administrator's token and client certificate, the server's certificate, and the key that signs tokens. */
export async function createCredentials(folder) {
  const file = (name) => join(folder, name);
  const token = randomUUID();
  writeFileSync(file("tokens.csv"), `${token},admin,admin,system:masters\n`);
  const { privateKey } = generateKeyPairSync("ec", { namedCurve: "P-256" });
  writeFileSync(file("accounts.key"), privateKey.export({ type: "sec1", format: "pem" }));

  const certify = (name, subject, ...options) =>
    run("openssl", [
      ..."req -x509 -nodes -days 2 -newkey ec -pkeyopt ec_paramgen_curve:P-256".split(" "),
      ...["-subj", subject, "-keyout", file(`${name}.key`), "-out", file(`${name}.crt`), ...options],
    ]);
  const signed = ["-CA", file("ca.crt"), "-CAkey", file("ca.key"), "-addext", "basicConstraints=CA:FALSE"];
  await certify("ca", "/CN=test-ca");
  await certify("server", "/CN=kube-apiserver", ...signed, "-addext", "subjectAltName=IP:127.0.0.1,DNS:localhost");
  await certify("client", "/O=system:masters/CN=certified-admin", ...signed);

  const encoded = (name) => readFileSync(file(name), "base64");
  return {
    token,
    ca: readFileSync(file("ca.crt"), "utf8"),
    certificateUser: { "client-certificate-data": encoded("client.crt"), "client-key-data": encoded("client.key") },
    flags: {
      "token-auth-file": file("tokens.csv"),
      "client-ca-file": file("ca.crt"),
      "tls-cert-file": file("server.crt"),
      "tls-private-key-file": file("server.key"),
      "service-account-issuer": "https://kubernetes.default.svc",
      "service-account-key-file": file("accounts.key"),
      "service-account-signing-key-file": file("accounts.key"),
    },
  };
}

export function writeKubeconfig(folder, { url, ca, user }) {
  const path = join(folder, `kubeconfig-${randomUUID()}`);
  const config = {
    apiVersion: "v1",
    kind: "Config",
    "current-context": CONTEXT,
    clusters: [{ name: CONTEXT, cluster: { server: url, "certificate-authority-data": btoa(ca) } }],
    users: [{ name: CONTEXT, user }],
    contexts: [{ name: CONTEXT, context: { cluster: CONTEXT, user: CONTEXT } }],
  };
  writeFileSync(path, JSON.stringify(config), { mode: 0o600 });
  return path;
}
