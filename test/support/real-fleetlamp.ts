import { kubeBridge } from "../../cli/bridge.ts";
import { loadKubeconfig } from "../../cli/kube/kubeconfig.ts";
import { startFleetlamp } from "./fleetlamp.ts";

/** A Fleetlamp that reads a real control plane as the cluster "real". `capacity` catches up before it asks. */
export async function watchControlPlane(plane, kubeconfig = plane.kubeconfig) {
  const bridge = kubeBridge(await loadKubeconfig(kubeconfig));
  const lamp = await startFleetlamp({ config: { clusters: [{ name: "real", context: plane.context }] }, bridge });
  async function capacity(path = "") {
    await lamp.refresh("real");
    return lamp.get(`/api/clusters/real/capacity${path}`);
  }
  return { ...lamp, capacity };
}
