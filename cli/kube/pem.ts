import { existsSync, readFileSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { rootCertificates } from "node:tls";
import { codeOf } from "../errors.ts";

export const readNamedFile = (field: string, path: string): Promise<string> =>
  readFile(path, "utf8").catch((error) => {
    throw new Error(`The ${field} ${path} cannot be read (${codeOf(error)}).`);
  });

/** A certificate or a key, which a kubeconfig gives as a path in `field` or as base64 in `field-data`. */
export async function readPem<Field extends string>(
  entry: Partial<Record<NoInfer<Field | `${Field}-data`>, string>>,
  field: Field,
): Promise<string | undefined> {
  const [data, path] = [entry[`${field}-data`], entry[field]];
  const pem = data ? Buffer.from(data, "base64").toString() : path ? await readNamedFile(field, path) : undefined;
  if (pem === undefined || pem.includes("-----BEGIN ")) return pem;
  throw new Error(data ? `The ${field}-data is not PEM in base64.` : `The ${field} ${path} is not a PEM file.`);
}

/** Where Debian, Red Hat, SUSE, and Alpine and macOS keep their bundles. */
const SYSTEM_BUNDLES = [
  "/etc/ssl/certs/ca-certificates.crt",
  "/etc/pki/tls/certs/ca-bundle.crt",
  "/etc/ssl/ca-bundle.pem",
  "/etc/ssl/cert.pem",
];

/** kubectl trusts the system's CAs, among which a company's own is installed. Node by itself trusts only those it ships. */
export function systemCas(): string[] {
  const { SSL_CERT_FILE = SYSTEM_BUNDLES.find(existsSync), NODE_EXTRA_CA_CERTS } = process.env;
  const bundles = [SSL_CERT_FILE, NODE_EXTRA_CA_CERTS].flatMap((path) => (path && existsSync(path) ? path : []));
  return [...rootCertificates, ...bundles.map((path) => readFileSync(path, "utf8"))];
}
