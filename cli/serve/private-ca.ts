import { dirname, resolve } from "node:path";
import type { Config } from "../../shared/config/config.ts";
import { contextForCa } from "../../shared/connections/source.ts";
import { messageOf } from "../../shared/lib/errors.ts";
import { Kubeconfig } from "../kube/kubeconfig.ts";
import { readPem } from "../kube/pem.ts";
import type { YamlFile } from "../yaml-file.ts";

/** A kubeconfig for each cluster that has a `ca`, so that Node connects to it as it does to any context. */
export function privateCaContexts({ clusters }: Config, file: YamlFile): Promise<Kubeconfig[]> {
  const contexts = clusters.map(async ({ name: cluster, url, token, headers, ca }, index) => {
    if (!ca || !url) return [];
    const trust = ca.includes("-----BEGIN ")
      ? { "certificate-authority-data": Buffer.from(ca).toString("base64") }
      : { "certificate-authority": resolve(dirname(file.path), ca) };
    await readPem(trust, "certificate-authority").catch((error) => {
      throw file.error([{ path: ["clusters", index, "ca"], message: `cannot be used. ${messageOf(error)}` }]);
    });
    const name = contextForCa(cluster);
    const entries = {
      clusters: [{ name, server: url, headers, ...trust }],
      users: [{ name, token }],
      contexts: [{ name, cluster: name, user: name }],
    };
    return [new Kubeconfig([entries])];
  });
  return Promise.all(contexts).then((each) => each.flat());
}
