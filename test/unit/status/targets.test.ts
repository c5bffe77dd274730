import { describe, expect, test } from "vitest";
import { makeDaemonSet, makeDeployment, makeStatefulSet } from "../../../cli/demo/objects.ts";
import { HOUR, iso, MINUTE } from "../../../shared/lib/time.ts";
import { checkKey } from "../../../shared/status/checks.ts";
import { cluster, Fleet, target } from "../../support/fleet.ts";

const web = (replicas, available, more) => makeDeployment("web", { replicas, available, ...more });
const watching = (...targets) => new Fleet({ components: [{ name: "Web", targets }] });
const single = () => watching(target("web"));

describe("a workload", () => {
  test.each([
    ["all available", web(4, 4), "operational"],
    ["one of two drained", web(2, 1), "operational"],
    ["exactly three quarters available", web(8, 6), "operational"],
    ["two missing and under three quarters", web(4, 2), "degraded_performance"],
    ["exactly a tenth available", web(20, 2), "degraded_performance"],
    ["under a tenth available", web(20, 1), "major_outage"],
    ["none available", web(3, 0), "major_outage"],
    ["none available, mid-rollout", web(1, 0, { updated: 0 }), "major_outage"],
    ["scaled to zero", web(0, 0), "operational"],
  ])("%s", (_, object, status) => {
    expect(single().see([object]).status).toBe(status);
  });

  test("a rollout is excused within its own maxUnavailable, and only while it runs", () => {
    const halving = (available, updated) => {
      const object = web(10, available, { updated });
      object.spec.strategy.rollingUpdate.maxUnavailable = "50%";
      return single().see([object]).status;
    };
    expect([halving(5, 5), halving(4, 5), halving(5, 10)]).toEqual([
      "operational",
      "degraded_performance",
      "degraded_performance",
    ]);
  });

  test.each([
    ["StatefulSet", makeStatefulSet],
    ["DaemonSet", makeDaemonSet],
  ])("a %s is judged by its replicas too", (kind, build) => {
    const statusAt = (available) =>
      watching(target("web", { kind })).see([build("web", { replicas: 6, available })]).status;
    expect([6, 3, 0].map(statusAt)).toEqual(["operational", "degraded_performance", "major_outage"]);
  });

  test("never seen is unknown, and seen and then deleted is down", () => {
    const fleet = single();
    expect(fleet.see([]).status).toBe("unknown");
    expect(
      fleet
        .see([web(2, 2)])
        .wait(2 * HOUR)
        .see([])
        .wait(2 * HOUR)
        .see([]).status,
    ).toBe("major_outage");
  });

  test("denied is unknown, and does not make it look deleted", () => {
    const fleet = single().see([web(2, 2)]);
    expect(fleet.see([], { coverage: { Deployment: { state: "denied" } } }).status).toBe("unknown");
  });

  test("an expired controller manager lease makes a frozen status unknown", () => {
    const fleet = single();
    const lease = (age) => ({
      apiVersion: "coordination.k8s.io/v1",
      kind: "Lease",
      metadata: { name: "kube-controller-manager", namespace: "kube-system" },
      spec: { renewTime: iso(fleet.now - age), leaseDurationSeconds: 15 },
    });
    expect(fleet.see([web(2, 2), lease(2000)]).status).toBe("operational");
    expect(fleet.see([web(2, 2), lease(MINUTE)]).status).toBe("unknown");
  });
});

describe("a scale-up", () => {
  const scaled = () =>
    single()
      .see([web(2, 2)])
      .wait(MINUTE)
      .see([web(40, 2)]);

  test("is excused for ten minutes", () => {
    const fleet = scaled();
    expect(fleet.status).toBe("operational");
    expect(fleet.wait(9 * MINUTE).see([web(40, 10)]).status).toBe("operational");
    expect(fleet.wait(MINUTE).see([web(40, 10)]).status).toBe("degraded_performance");
  });

  test("is not excused once availability falls", () => {
    expect(
      scaled()
        .wait(MINUTE)
        .see([web(40, 1)]).status,
    ).toBe("major_outage");
  });

  test("does not hide a failure that was there before it", () => {
    expect(
      single()
        .see([web(10, 3)])
        .wait(MINUTE)
        .see([web(12, 3)]).status,
    ).toBe("degraded_performance");
  });

  test("is not renewed by asking for more replicas that never come", () => {
    const fleet = scaled()
      .wait(6 * MINUTE)
      .see([web(41, 2)]);
    expect(
      fleet
        .wait(5 * MINUTE)
        .see([web(42, 2)])
        .wait(MINUTE)
        .see([web(43, 2)]).status,
    ).toBe("major_outage");
  });
});

describe("a start from zero replicas", () => {
  const started = () =>
    single()
      .see([web(0, 0)])
      .wait(MINUTE)
      .see([web(3, 0)]);

  test("has the grace period of a scale-up", () => {
    const fleet = started();
    expect(fleet.status).toBe("operational");
    expect(fleet.wait(9 * MINUTE).see([web(5, 0)]).status).toBe("operational");
    expect(fleet.wait(MINUTE).see([web(5, 0)]).status).toBe("major_outage");
  });

  test("is down when it loses the replicas that it had gained", () => {
    const fleet = started().see([web(3, 1)]);
    expect([fleet.status, fleet.see([web(3, 0)]).status]).toEqual(["operational", "major_outage"]);
  });

  test("does not soften the outage of another target", () => {
    const api = makeDeployment("api", { available: 0 });
    const fleet = watching(target("web"), target("api")).see([web(0, 0), api]);
    expect(fleet.see([web(3, 0), api]).status).toBe("major_outage");
  });
});

describe("an unreachable cluster", () => {
  test("keeps what was seen until it is stale, and then is unknown", () => {
    const fleet = single().see([web(2, 2)]);
    expect(fleet.wait(5 * MINUTE).lose({ probeUp: true }).status).toBe("operational");
    expect(fleet.wait(1).lose({ probeUp: true }).status).toBe("unknown");
  });

  test("is down at once when its probe fails too", () => {
    expect(
      single()
        .see([web(2, 2)])
        .lose({ probeUp: false }).status,
    ).toBe("major_outage");
  });

  test("leaves a target that was down, down", () => {
    expect(
      single()
        .see([web(2, 0)])
        .wait(HOUR)
        .lose().status,
    ).toBe("major_outage");
  });

  test("is unknown whatever was seen, once its Collector falls silent", () => {
    expect(
      single()
        .see([web(2, 0)])
        .lose({ probeUp: false })
        .wait(HOUR)
        .evaluate().status,
    ).toBe("unknown");
  });
});

describe("a component", () => {
  const pair = (settings) => watching(target("web", settings), target("api"));
  const api = (replicas, available) => makeDeployment("api", { replicas, available });

  test.each([
    ["one of two down", {}, [web(2, 0), api(2, 2)], "partial_outage"],
    ["a decisive one down", { decisive: true }, [web(2, 0), api(2, 2)], "major_outage"],
    ["one down and one scaled to zero", {}, [web(2, 0), api(0, 0)], "major_outage"],
    ["one down and one unknown", {}, [web(2, 0)], "partial_outage"],
    ["one degraded and one unknown", {}, [web(4, 2)], "degraded_performance"],
    ["one up and one unknown", {}, [web(2, 2)], "unknown"],
  ])("%s", (_, settings, objects, status) => {
    expect(pair(settings).see(objects).status).toBe(status);
  });

  test("with no targets is unknown, as is a page with no components", () => {
    expect(watching().evaluate().status).toBe("unknown");
    expect(new Fleet({}).evaluate().view.report.status).toBe("unknown");
  });

  test("follows an HTTP check while its result is fresh", () => {
    const fleet = watching({ http: "https://shop.example.com/healthz?key=secret" });
    expect(fleet.evaluate().status).toBe("unknown");
    fleet.checks[checkKey(fleet.config.components[0].targets[0])] = {
      up: false,
      reason: "Answered 500",
      at: fleet.now,
    };
    expect(fleet.evaluate().components[0]).toMatchObject({
      status: "major_outage",
      reason: "https://shop.example.com: Answered 500",
    });
    expect(fleet.wait(HOUR).evaluate().status).toBe("unknown");
  });
});

describe("a target that spans clusters", () => {
  function statusWith(minUp, ...perCluster) {
    const clusters = ["a", "b", "c"].map((name) => cluster(name, { labels: { env: "prod" } }));
    const fleet = new Fleet({
      clusters,
      components: [{ name: "Web", targets: [target("web", { clusters: { env: "prod" }, minUp })] }],
    });
    for (const [index, objects] of perCluster.entries()) fleet.see(objects, { name: clusters[index].name });
    return fleet.status;
  }
  const [up, down] = [[web(2, 2)], [web(2, 0)]];

  test("is up while minUp of them are", () => {
    expect([statusWith(2, up, up, down), statusWith(2, up, down, down)]).toEqual(["operational", "major_outage"]);
  });

  test("is unknown while a cluster that has not been read could decide it", () => {
    expect([statusWith(2, up, down), statusWith(2, up, up)]).toEqual(["unknown", "operational"]);
  });

  test("without minUp, counts each cluster where it exists", () => {
    expect([
      statusWith(undefined, up, down, []),
      statusWith(undefined, up, [], []),
      statusWith(undefined, [], [], []),
    ]).toEqual(["partial_outage", "operational", "unknown"]);
  });
});

describe("an Argo CD Application", () => {
  const ref = { group: "apps", kind: "Deployment", namespace: "default", name: "web" };
  const application = (destination, health) => ({
    apiVersion: "argoproj.io/v1alpha1",
    kind: "Application",
    metadata: { name: "shop", namespace: "argocd" },
    spec: { destination },
    status: { health: { status: health }, sync: { status: "OutOfSync" }, resources: [{ ...ref, version: "v1" }] },
  });
  const hub = () =>
    new Fleet({
      clusters: [cluster("prod"), cluster("edge", { aliases: ["eks-edge"] })],
      components: [
        {
          name: "Shop",
          targets: [{ cluster: "prod", group: "argoproj.io", kind: "Application", namespace: "argocd", name: "shop" }],
        },
      ],
    });
  const here = { server: "https://kubernetes.default.svc" };

  test("is judged by its workloads, whatever Argo CD calls it", () => {
    expect(hub().see([application(here, "Degraded"), web(2, 2)]).status).toBe("operational");
    expect(hub().see([application(here, "Progressing"), web(2, 0)]).status).toBe("major_outage");
  });

  test("follows its health where its workloads are not observed", () => {
    const elsewhere = { name: "not-configured" };
    const statuses = ["Healthy", "Progressing", "Degraded", "Missing"].map(
      (health) => hub().see([application(elsewhere, health)]).status,
    );
    expect(statuses).toEqual(["operational", "operational", "degraded_performance", "major_outage"]);
  });

  test("is unknown, not the hub's cached Healthy, when its destination is unreachable", () => {
    const fleet = hub()
      .see([application({ name: "eks-edge" }, "Healthy")])
      .see([web(4, 2)], { name: "edge", managed: [ref] });
    expect(fleet.status).toBe("degraded_performance");
    expect(fleet.see([web(4, 4)], { name: "edge", managed: [ref] }).lose({ name: "edge" }).status).toBe("unknown");
  });
});
