import { expect, onTestFinished, test } from "vitest";
import { startFakeCluster } from "../../../cli/demo/kubernetes/server.ts";
import { listenOnLoopback, sendJson } from "../../../cli/demo/loopback.ts";
import { makeDeployment } from "../../../cli/demo/objects.ts";
import { checkCluster } from "../../../cli/doctor/cluster.ts";
import { checkParalus } from "../../../cli/doctor/paralus.ts";
import { unanswered } from "../../../cli/doctor/reply.ts";
import { checkSignIn } from "../../../cli/doctor/sign-in.ts";
import { checkComponent } from "../../../cli/doctor/targets.ts";
import { resolveConfig } from "../../../shared/config/config.ts";

const read = (raw) => resolveConfig(raw, () => undefined);
const faultsIn = (diagnoses) =>
  diagnoses.filter(({ level }) => level === "fault").map(({ step, text }) => `${step}: ${text}`);
const jwt = (expiry) => `e30.${Buffer.from(JSON.stringify({ exp: expiry / 1000 })).toString("base64url")}.c2ln`;

async function fake(token = "right") {
  const cluster = await startFakeCluster({ token });
  onTestFinished(cluster.close);
  return cluster;
}

function examine({ url, token }, settings = {}) {
  const config = read({ requestTimeout: "20s", clusters: [{ name: "eu", url, token, ...settings }] });
  return checkCluster(config.clusters[0], config, undefined);
}
const faultsOf = async (cluster, settings?) => faultsIn((await examine(cluster, settings)).diagnoses);

const ACCESS = { headers: { "CF-Access-Client-Id": "id", "CF-Access-Client-Secret": "secret" } };
const LOGIN = { Location: "https://acme.cloudflareaccess.com/cdn-cgi/access/login/k8s" };

test("a tunnel passes only when Access turns away a request without its headers", async () => {
  const cluster = await fake();
  expect(await faultsOf(cluster, ACCESS)).toEqual([
    expect.stringMatching(/^Access: The API server answers without the Access headers/),
  ]);

  cluster.intercept(
    (request, response) => !request.headers["cf-access-client-secret"] && response.writeHead(302, LOGIN).end(),
  );
  expect(await faultsOf(cluster, ACCESS)).toEqual([]);
  expect(await faultsOf(cluster)).toEqual([expect.stringMatching(/^Access: .*login page.*CF-Access-Client-Id/)]);
});

test("a tunnel fails when the config sends no Access headers and needs none", async () => {
  const cluster = await fake();
  cluster.intercept((_, response) => void response.setHeader("CF-Ray", "1"));
  expect(await faultsOf(cluster)).toEqual([expect.stringContaining("anyone can reach it")]);
});

test.each([
  [403, { "CF-Ray": "1" }, /^Access: /],
  [502, { "CF-Ray": "1" }, /^Tunnel: .*cloudflared/],
  [530, { "CF-Ray": "1" }, /^Cloudflare: .*DNS record.*cloudflared/],
  [526, {}, /^Cloudflare: .*certificate.*public CA/],
  [403, { "CF-Ray": "1", "cf-mitigated": "challenge" }, /^Cloudflare: .*Bot Fight Mode/],
  [302, { Location: "/sso" }, /^Address: It redirects/],
  [200, {}, /^Address: Something other than the Kubernetes API server/],
])("a page with status %i and %j is not taken for the API server", async (status, headers, expected) => {
  const cluster = await fake();
  cluster.intercept((_, response) => response.writeHead(status, headers).end("<html>"));
  expect(await faultsOf(cluster)).toEqual([expect.stringMatching(expected)]);
});

test("a refused token is told from an expired one, and one that ends soon gets a note", async () => {
  const cluster = await fake(jwt(Date.now() + 3_600_000));
  expect(await faultsOf(cluster, { token: "wrong" })).toEqual([
    expect.stringMatching(/^Token: The API server refused/),
  ]);
  expect(await faultsOf(cluster, { token: jwt(Date.UTC(2020, 0)) })).toEqual([
    expect.stringMatching(/^Token: It expired at 2020-01-01/),
  ]);
  expect((await examine(cluster)).diagnoses).toContainEqual(expect.objectContaining({ level: "note", step: "Token" }));
});

test("each denied verb is named", async () => {
  const cluster = await fake();
  cluster.deny("statefulsets");
  expect(await faultsOf(cluster)).toEqual([
    expect.stringMatching(/^RBAC: It may not list statefulsets.apps. .*manifest rbac/),
    expect.stringMatching(/^RBAC: It may not watch statefulsets.apps/),
  ]);
});

test("a closed port, a port without TLS and a name that does not resolve are told apart", async () => {
  const cluster = await fake();
  expect(await faultsOf({ ...cluster, url: cluster.url.replace("http", "https") })).toEqual([
    expect.stringMatching(/^TLS: /),
  ]);
  await cluster.close();
  expect(await faultsOf(cluster)).toEqual([expect.stringMatching(/^Connection: .* refused it/)]);
  const lookup = Object.assign(new Error("getaddrinfo"), { code: "ENOTFOUND" });
  expect(faultsIn([unanswered(lookup, "https://k8s.test", "")])).toEqual([
    expect.stringMatching(/^DNS: k8s.test does not resolve/),
  ]);
});

test("a target that cannot be up says why", async () => {
  const cluster = await fake();
  cluster.apply(makeDeployment("web", { namespace: "shop" }));
  const site = await listenOnLoopback(({ url }, response) =>
    response.writeHead({ "/moved": 301, "/": 200 }[url] ?? 503, { Location: "/" }).end(),
  );
  onTestFinished(site.stop);
  const web = { kind: "Deployment", namespace: "shop", name: "web" };
  const targets = [
    web,
    { http: `${site.url}/moved` },
    { ...web, namespace: "other" },
    { ...web, minUp: 2 },
    { group: "a.test", kind: "Queue", name: "orders" },
    { http: `${site.url}/down?key=hunter2` },
  ];
  const { components } = read({ clusters: [{ name: "eu" }], components: [{ name: "Shop", targets }] });
  const readers = new Map([["eu", (await examine(cluster)).reader]]);
  expect(faultsIn(await checkComponent(components[0], { readers, withAgents: [] }))).toEqual([
    "Shop: Deployment other/web matches nothing in eu. Check its namespace and name.",
    "Shop: Deployment shop/web is only in eu, so minUp: 2 cannot be met. Lower it.",
    "Shop: Queue orders matches nothing in eu. Its kind is not installed there: check kind and group.",
    `Shop: ${new URL(site.url).host} answers with HTTP 503, which counts as down. If that is normal, add it to expect.`,
  ]);
});

test("Paralus's 500 for a wrong key is named as that", async () => {
  const paralus = await listenOnLoopback(({ headers }, response) =>
    headers["x-api-keyid"] === "right"
      ? sendJson(response, 200, { metadata: {} })
      : sendJson(response, 500, { code: 13, message: "Internal" }),
  );
  onTestFinished(paralus.stop);
  const faultsWith = async (apiKey) =>
    faultsIn(await checkParalus(read({ paralus: { url: paralus.url, apiKey } }).paralus, 20_000));
  expect(await faultsWith("right")).toEqual([]);
  expect(await faultsWith("wrong")).toEqual([expect.stringContaining("check the API key")]);
});

test("a component with no targets is pointed to manual, and a manual one passes", async () => {
  const [bare, manual] = read({ components: [{ name: "A" }, { name: "B", manual: true }] }).components;
  expect(await checkComponent(bare, new Map())).toMatchObject([
    { level: "note", text: expect.stringContaining("manual: true") },
  ]);
  expect(await checkComponent(manual, new Map())).toMatchObject([{ level: "ok" }]);
});

test.each([
  ["a provider that is set up well", 200, () => ({}), undefined],
  ["another issuer", 200, (issuer) => ({ issuer: `${issuer}/` }), /^Issuer: .*calls itself .*\/shop\/\. /],
  ["no keys", 200, () => ({ jwks_uri: undefined }), /^Provider: .*https address for jwks_uri/],
  ["plain http", 200, () => ({ token_endpoint: "http://id.invalid/token" }), /^Provider: .*for token_endpoint/],
  ["no such realm", 404, () => ({}), /^Address: Something other than an OpenID Connect provider/],
])("a discovery document is judged: %s", async (_, status, changes, expected) => {
  const asked = [];
  const provider = await listenOnLoopback((request, response) => {
    asked.push(request.url);
    const endpoints = { authorization_endpoint: issuer, token_endpoint: issuer, jwks_uri: issuer };
    sendJson(response, status, { issuer, ...endpoints, ...changes(issuer) });
  });
  onTestFinished(provider.stop);
  const issuer = `${provider.url}/realms/shop`;
  expect(faultsIn(await checkSignIn({ issuer, clientId: "fleetlamp" }, 20_000))).toEqual(
    expected ? [expect.stringMatching(expected)] : [],
  );
  expect(asked).toEqual(["/realms/shop/.well-known/openid-configuration"]);
});
