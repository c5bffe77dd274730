import fc from "fast-check";
import { expect, test } from "vitest";
import { authHeaders } from "../../../shared/paralus/auth.ts";
import { ParalusCluster, readCluster } from "../../../shared/paralus/cluster.ts";

const read = (spec, metadata = {}) =>
  readCluster({ metadata: { name: "eu", project: "shop", ...metadata }, spec }, "shop");

test("the token is the padded base64 of the secret's MD5 digest", () => {
  expect(authHeaders({ apiKey: "key", apiSecret: "example-secret" })).toEqual({
    "X-API-KEYID": "key",
    "X-API-TOKEN": "jYMeCEUPoOfoQwmg1LxkTg==",
  });
});

test.each([
  ["connected", { Ready: "Success", Health: "Healthy", Delete: undefined }],
  ["unreachable", { Ready: "Success", Health: "Unhealthy" }],
  ["unreachable", { Ready: "Success", Health: "Disconnected" }],
  ["unknown", { Ready: "Success", Health: undefined }],
  ["unknown", { Ready: "Success", Health: "SomethingNew" }],
  ["pending", { Ready: undefined, Health: "Healthy" }],
  ["pending", {}],
  ["removing", { Ready: "Success", Health: "Healthy", Delete: "Pending" }],
  ["removing", { Ready: undefined, Delete: "Retry" }],
  ["connected", { Ready: "Success" }, "EDGE_HEALTHY"],
  ["unreachable", { Ready: "Success" }, 3],
  ["unreachable", { Ready: "Success", Health: "Unhealthy" }, "EDGE_HEALTHY"],
])("a cluster is %s with the conditions %j", (connection, statuses, health = undefined) => {
  const conditions = Object.entries(statuses).map(([type, status]) => ({ type: `Cluster${type}`, status }));
  expect(read({ clusterData: { health, cluster_status: { conditions } } }).connection).toBe(connection);
  expect(read({ clusterData: { health, clusterStatus: { conditions } } }).connection).toBe(connection);
});

test.each([
  [{ seconds: 1767261600, nanos: 412338000 }, "2026-01-01T10:00:00.412Z"],
  [{ seconds: "1767261600" }, "2026-01-01T10:00:00.000Z"],
  ["2026-01-01T11:00:00.412338+01:00", "2026-01-01T10:00:00.412Z"],
  [{ seconds: -62135596800 }, undefined],
  [{ seconds: 1e30 }, undefined],
  [{}, undefined],
  ["soon", undefined],
  [null, undefined],
])("the time %j reads as %s", (createdAt, expected) => {
  expect(read({}, { createdAt }).createdAt).toBe(expected);
});

test("a condition that was never set has no time, since Paralus gives the time of its own start", () => {
  const conditions = [{ type: "ClusterApprove", reason: "pending", lastUpdated: { seconds: 1767000000 } }, null];
  expect(read({ clusterData: { cluster_status: { conditions } } }).conditions).toEqual([
    { type: "ClusterApprove", status: "NotSet" },
  ]);
});

test("a cluster of another project is not read", () => {
  expect(read({}, { project: "payroll" })).toBeUndefined();
});

test("an odd value in any field costs that field alone", () => {
  const property = fc.property(fc.jsonValue(), (odd) => {
    const node = { metadata: { name: "n" }, spec: odd, status: { state: odd, allocatable: { cpuCount: odd } } };
    const clusterData = { health: odd, nodes: [odd, node], clusterStatus: { conditions: [odd, { lastUpdated: odd }] } };
    const cluster = read(
      { metro: { city: odd, latitude: odd }, params: odd, clusterData },
      { labels: odd, createdAt: odd },
    );
    expect(ParalusCluster.parse(cluster).nodes.at(-1).name).toBe("n");
  });
  fc.assert(property, { seed: 1, numRuns: 200 });
});
