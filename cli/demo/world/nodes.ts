import { digest } from "../../../shared/lib/hash.ts";
import type { NodeOptions } from "../objects.ts";
import type { DirectSite } from "./sites.ts";

/** The `index`th node of a site's general pool, named and labelled as its platform would. */
export function generalNode(site: DirectSite, index: number): NodeOptions & { name: string } {
  const { region, version } = site;
  const letter = "abc"[index % 3];
  const id = digest([site.name, index], 17);
  switch (site.platform) {
    case "EKS": {
      const zone = `${region}${letter}`;
      return {
        name: `ip-10-0-${16 * (index % 3)}-${21 + 7 * index}.${region}.compute.internal`,
        ...{ zone, version, instanceType: "m7i.xlarge", cpu: "3920m", memory: "14848Mi" },
        providerID: `aws:///${zone}/i-${id}`,
        labels: { "topology.kubernetes.io/region": region, "eks.amazonaws.com/nodegroup": "general" },
      };
    }
    case "GKE": {
      const [name, zone] = [`gke-${site.name}-general-${id.slice(0, 4)}`, `${region}-${letter}`];
      return {
        name,
        ...{ zone, version, instanceType: "n2-standard-4", cpu: "3920m", memory: "13312Mi" },
        providerID: `gce://example/${zone}/${name}`,
        labels: { "topology.kubernetes.io/region": region, "cloud.google.com/gke-nodepool": "general" },
      };
    }
    case "AKS":
      return {
        name: `aks-general-31415926-vmss${String(index).padStart(6, "0")}`,
        ...{
          zone: `${region}-${1 + (index % 3)}`,
          version,
          instanceType: "Standard_E8s_v5",
          cpu: "7820m",
          memory: "59392Mi",
        },
        providerID: `azure:///subscriptions/example/virtualMachineScaleSets/aks-general-31415926-vmss/virtualMachines/${index}`,
        labels: { "topology.kubernetes.io/region": region, "kubernetes.azure.com/agentpool": "general" },
      };
  }
}
