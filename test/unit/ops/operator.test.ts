import { renderToString } from "preact-render-to-string";
import { expect, test, vi } from "vitest";
import { COLUMNS } from "../../../site/ops/fleet/columns.tsx";
import { fleetInWords, worstFirst } from "../../../site/ops/fleet/summary.ts";
import { addressFor, url, withQuery } from "../../../site/ops/kit/request.ts";
import { fieldsOf, typeOf } from "../../../site/ops/reference/openapi.ts";

// It reads the browser's languages and starts a timer as it loads.
vi.mock("../../../site/ops/kit/time.tsx", () => ({}));

const cluster = (name, rest = {}) => ({ name, source: "direct", connection: "connected", attention: [], ...rest });

test("stopped spare nodes do not move a cluster up the list", () => {
  const spares = cluster("spares", { nodes: { total: 11, ready: 1, inTransition: 0, stopped: 10 } });
  expect(worstFirst([spares, cluster("calm")]).map(({ name }) => name)).toEqual(["calm", "spares"]);
});

test("the fleet is ordered worst first, and its first line names the worst", () => {
  const clusters = [
    cluster("calm"),
    cluster("busy", { attention: ["pending pods", "little room"] }),
    cluster("hurt", { attention: ["a node is down"], nodes: { total: 3, ready: 2, inTransition: 0 } }),
    cluster("silent", { connection: "unknown" }),
    cluster("lost", { connection: "unreachable" }),
  ];
  expect(worstFirst(clusters).map(({ name }) => name)).toEqual(["lost", "silent", "hurt", "busy", "calm"]);
  expect(fleetInWords(clusters)).toBe("4 of 5 clusters need attention, lost most of all.");
  expect(fleetInWords([cluster("calm")])).toBe("Nothing needs attention in 1 cluster.");
  expect(fleetInWords([cluster("calm"), cluster("new", { connection: "syncing" })])).toBe(
    "Nothing needs attention in the 1 of 2 clusters that could be checked.",
  );
});

test("the fleet's table does not show a dead node's room as free", () => {
  const { cell } = COLUMNS.find(({ title }) => title === "CPU requested");
  const cpu = { requested: "3900m", allocatable: "8", percent: 48.75 };
  const healthy = renderToString(cell(cluster("prod", { cpu })));
  expect(healthy).toContain("meter calm");
  expect(healthy).not.toContain("unusable");

  const hurt = renderToString(cell(cluster("prod", { cpu: { ...cpu, unusableRoom: "4" } })));
  expect(hurt).toContain("meter bad");
  expect(hurt).toContain('<div class="unusable" style="width:50%;">');
  expect(hurt).toContain("4 cores unusable");
});

test("a route's parameters fill its path, and the rest make its query", () => {
  const parameters = { cluster: "eu/{pool}", pool: "a b", type: "node", cursor: undefined };
  expect(addressFor("/api/clusters/{cluster}/capacity/pools/{pool}/members", parameters)).toBe(
    "/api/clusters/eu%2F%7Bpool%7D/capacity/pools/a%20b/members?type=node",
  );
});

test("a name stays one part of a URL", () => {
  expect(withQuery(url`/api/clusters/${"arn:aws/eu?x"}?a=1`, { q: "a&b", none: "", zero: 0 })).toBe(
    "/api/clusters/arn%3Aaws%2Feu%3Fx?a=1&q=a%26b&zero=0",
  );
});

test("the API reference reads lists, unions and a schema that contains itself", () => {
  const tree = { $ref: "#/components/schemas/Tree" };
  const leaf = { properties: { kind: { enum: ["a", "b"] } }, required: ["kind"] };
  const api = { components: { schemas: { Tree: { anyOf: [leaf, { type: "array", items: tree }] } } } };
  expect(typeOf(api, { type: "array", items: tree })).toBe("list of Tree");
  expect(fieldsOf(api, tree).map(({ name, required, schema }) => [name, required, typeOf(api, schema)])).toEqual([
    ["kind", true, '"a" | "b"'],
  ]);
});
