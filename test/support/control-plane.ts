import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createClient } from "./control-plane/client.ts";
import { CONTEXT, createCredentials, writeKubeconfig } from "./control-plane/credentials.ts";
import { freePorts, run, startDaemon } from "./programs.ts";

const WORKLOAD_CONTROLLERS = ["deployment", "replicaset", "statefulset", "daemonset", "job", "garbagecollector"];

/**
 * A real etcd and kube-apiserver on loopback, with RBAC. `scheduler` adds kube-scheduler, and `controllers` adds
 * kube-controller-manager: true for the workload controllers, or a list of names. There is no kubelet.
 */
export async function startControlPlane({ scheduler = false, controllers = false } = {}) {
  const folder = mkdtempSync(join(tmpdir(), "fleetlamp-control-plane-"));
  const [etcdPort, peerPort, port] = await freePorts(3);
  const url = `https://127.0.0.1:${port}`;
  const etcd = `http://127.0.0.1:${etcdPort}`;
  const { token, ca, certificateUser, flags } = await createCredentials(folder);
  const { close, ...client } = createClient({ url, ca, token });
  const kubeconfigFor = (token) => writeKubeconfig(folder, { url, ca, user: { token } });
  const kubeconfig = kubeconfigFor(token);
  const kubectl = (args, stdin?) =>
    run("kubectl", [`--kubeconfig=${kubeconfig}`, `--cache-dir=${join(folder, "cache")}`, ...args], stdin);

  const daemons = new Map();
  async function start(name, flags, isReady) {
    daemons.set(name, await startDaemon(name, flags, isReady));
  }

  const startApiServer = () =>
    start("kube-apiserver", { ...API_SERVER_FLAGS, ...flags, "etcd-servers": etcd, "secure-port": port }, async () => {
      await client.request("GET", "/readyz");
      return client.request("GET", "/api/v1/namespaces/default");
    });

  const startLeader = (name, flags) =>
    start(name, { ...LEADER_FLAGS, kubeconfig, ...flags }, () =>
      client.request("GET", `/apis/coordination.k8s.io/v1/namespaces/kube-system/leases/${name}`),
    );

  async function stop() {
    close();
    await Promise.all([...daemons.values()].map((daemon) => daemon.kill()));
    rmSync(folder, { recursive: true, force: true });
  }

  try {
    await start("etcd", etcdFlags(folder, etcd, peerPort), async () => (await fetch(`${etcd}/health`)).ok);
    await startApiServer();
    if (scheduler) await startLeader("kube-scheduler", {});
    if (controllers)
      await startLeader("kube-controller-manager", {
        controllers: controllers === true ? WORKLOAD_CONTROLLERS : controllers,
        "service-account-private-key-file": flags["service-account-key-file"],
      });
  } catch (error) {
    await stop();
    throw error;
  }

  return {
    ...client,
    url,
    ca,
    token,
    context: CONTEXT,
    kubeconfig,
    kubeconfigFor,
    /** An administrator who signs in with a client certificate. */
    certificateKubeconfig: writeKubeconfig(folder, { url, ca, user: certificateUser }),
    kubectl,
    async installCrds(files) {
      await kubectl(["apply", "--server-side", ...[files].flat().map((file) => `--filename=${file}`)]);
      await client.customResourcesServed();
    },
    startApiServer,
    killApiServer: () => daemons.get("kube-apiserver").kill(),
    killControllers: () => daemons.get("kube-controller-manager").kill(),
    stop,
  };
}

const etcdFlags = (folder, url, peerPort) => ({
  "data-dir": join(folder, "etcd"),
  "listen-client-urls": url,
  "advertise-client-urls": url,
  "listen-peer-urls": `http://127.0.0.1:${peerPort}`,
  "initial-advertise-peer-urls": `http://127.0.0.1:${peerPort}`,
  "initial-cluster": `default=http://127.0.0.1:${peerPort}`,
  "unsafe-no-fsync": true,
});

const API_SERVER_FLAGS = {
  "bind-address": "127.0.0.1",
  "advertise-address": "127.0.0.1",
  "endpoint-reconciler-type": "none",
  "service-cluster-ip-range": "10.0.0.0/16",
  "authorization-mode": "RBAC",
  "disable-admission-plugins": "ServiceAccount,TaintNodesByCondition",
  "enable-priority-and-fairness": false,
};

// A leader that cannot renew its lease exits, so the deadline outlasts a busy machine and a short API outage.
const LEADER_FLAGS = {
  "secure-port": 0,
  "kube-api-qps": 500,
  "kube-api-burst": 1000,
  "leader-elect-retry-period": "1s",
  "leader-elect-renew-deadline": "25s",
  "leader-elect-lease-duration": "30s",
};
