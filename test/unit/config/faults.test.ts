import { describe, expect, test } from "vitest";
import { resolveFile } from "../../../cli/config-file.ts";
import { parseYaml } from "../../../cli/yaml-file.ts";

function faultsIn(yaml, variables = {}) {
  try {
    resolveFile(parseYaml(yaml, "fleetlamp.yaml"), (name) => variables[name]);
  } catch (error) {
    return error.message;
  }
  throw new Error("The config was accepted.");
}

const ONE = "clusters: [{ name: eu, url: https://eu.test, labels: { env: prod } }]\n";
const TWO = "clusters: [{ name: eu, labels: { env: prod } }, { name: us, labels: { env: prod } }]\n";
const target = (fields, clusters = ONE) => `${clusters}components: [{ name: Shop, targets: [{ ${fields} }] }]`;
const WEB = "kind: Deployment, namespace: shop, name: web";
const window = (fields) =>
  `components: [{ name: Checkout }]\nmaintenance: [{ title: Upgrade, duration: 1h, ${fields} }]`;

test("a misspelt key is reported with its place and the key that was meant", () => {
  expect(faultsIn("title: Acme\nclusters:\n  - name: eu\n    lables: { env: prod }\n")).toBe(
    'fleetlamp.yaml:4:5  clusters[0].lables is not a setting. Did you mean "labels"?',
  );
});

test("faults of every sort are reported at once, in the order of the file", () => {
  const yaml = `refresh: 60
clusters:
  - name: eu
    url: \${EU_URL}
  - name: eu
    public_name: Europe
components:
  - name: Shop
    targets:
      - { cluster: ue, kind: Deployment, name: web }
`;
  expect(faultsIn(yaml).split("\n")).toEqual([
    "fleetlamp.yaml:1:1  refresh has no unit. Write 60s for seconds or 60m for minutes.",
    "fleetlamp.yaml:4:5  clusters[0].url needs the variable EU_URL, which is not set. Set it in the environment.",
    "fleetlamp.yaml:5:5  clusters[1].name is also the name of clusters[0]. Rename one of them.",
    'fleetlamp.yaml:6:5  clusters[1].public_name is not a setting. Did you mean "publicName"?',
    "fleetlamp.yaml:10:9  components[0].targets[0].namespace is missing. Each Deployment is in a namespace: add it.",
    "fleetlamp.yaml:10:11  components[0].targets[0].cluster is not one of the clusters. Use one of: eu.",
  ]);
});

describe("a single fault gives a single line", () => {
  test.each([
    ["- a list", "The config must be a mapping of settings"],
    ["titel:", 'titel is not a setting. Did you mean "title"?'],
    ["clusters: { name: eu }", "clusters must be a list"],
    ["clusters:\n  -\n", "clusters[0] is empty"],
    ["clusters: [{ url: https://eu.test }]", "clusters[0].name is missing"],
    ["refresh: 500ms", "refresh must be between 1s and 1d"],
    ["refresh: soon", "refresh is not a duration"],
    ["refresh: 5m\nstaleAfter: 5m", "staleAfter must be longer than refresh"],
    ["timeZone: Berlin", "timeZone is not an IANA time zone"],
    ["logo: logo.png", "logo must be an https:// URL"],
    ["discovery: maybe", "discovery must be true or false"],
    ["discovery: { namespace: [shop] }", 'discovery.namespace is not a setting. Did you mean "namespaces"?'],
    [`${ONE}discovery: { clusters: { env: dev } }`, "discovery.clusters matches no cluster"],
    ["title: ${NAME:-Acme}", "title has a malformed placeholder"],
    [
      "tokens: [{ name: a, secret: x, scopes: [incident] }]",
      'scopes[0] is not one of the choices. Did you mean "incidents"?',
    ],
    ["tokens: [{ name: a, secret: x }, { name: b, secret: x }]", "tokens[1].secret is also the secret of tokens[0]"],
    ['tokens: [{ name: a, secret: "two\\nlines" }]', "tokens[0].secret is sent in an HTTP header"],
    ["clusters: [{ name: eu, url: http://eu.test }]", "clusters[0].url must use https"],
    ["clusters: [{ name: eu, url: eu.test }]", "clusters[0].url must be a URL that starts with"],
    ["clusters: [{ name: eu, url: https://me:pw@eu.test }]", "url must not hold a user name or password"],
    ["clusters: [{ name: eu, url: 'https://eu.test?a' }]", "url must end before any ? or #"],
    ["clusters: [{ name: eu, url: https://eu.test, context: eu }]", "clusters[0].context cannot go with url"],
    ["clusters: [{ name: eu, context: eu, token: x }]", "clusters[0].token is sent only to a url"],
    ["clusters: [{ name: eu, url: https://eu.test, headers: { A B: c } }]", 'headers["A B"] is not a header name'],
    ["clusters: [{ name: a, aliases: [x] }, { name: b, aliases: [x] }]", "is also an alias of clusters[0]"],
    ["components: [{ name: Web shop }, { name: web-shop }]", "components[1].name gives the same id as components[0]"],
    [
      "clusters: [{ name: a, publicName: EU }]\ncomponents: [{ name: x, id: eu }]",
      "id gives the same id as clusters[0]",
    ],
    ["components: [{ name: 🚀 }]", "has no letter or digit to make an id from"],
    ["components: [{ name: a, downBelow: 10 }]", "downBelow must be a percentage, like 75%"],
    [target(WEB, TWO), "targets[0] does not say which cluster it is in"],
    [target(WEB, ""), "targets[0] has no cluster to be in"],
    [target(`cluster: eu1, ${WEB}`), 'cluster is not one of the clusters. Did you mean "eu"?'],
    [target(`clusters: { env: dev }, ${WEB}`), "clusters matches no cluster"],
    [target(`clusters: { env: }, ${WEB}`), "clusters matches no cluster"],
    [target(`cluster: eu, clusters: { env: prod }, ${WEB}`), "clusters cannot go with cluster"],
    [target(`${WEB}, minup: 1`), 'minup is not a setting. Did you mean "minUp"?'],
    [target("http: https://a.test, timout: 5s"), 'timout is not a setting. Did you mean "timeout"?'],
    [target("http: a.test"), "targets[0].http must be a URL"],
    [target("http: https://a.test, expect: 2000"), "expect[0] must be at most 599"],
    [target("kind: Deploymnet, namespace: a, name: b"), 'kind is not a known kind. Did you mean "Deployment"?'],
    [target("kind: Certificate, namespace: a, name: b"), "For a custom resource, add its group"],
    [target(`group: app, ${WEB}`), 'kind is in another API group. Write group: "apps".'],
    [target(`group: apps/v1, ${WEB}`), "group must be an API group without its version"],
    [target("group: coordination.k8s.io, kind: Lease, namespace: a, name: b"), "kind has no health of its own"],
    [target('group: "", kind: Secret, namespace: a, name: b'), "kind is not collected"],
    ['resources: [{ group: "", kind: Secret }]', "resources[0].kind is not collected"],
    [target("kind: Node, namespace: a, name: b"), "namespace does not apply"],
    [
      `resources: [{ group: a.test, kind: Queue }, { group: b.test, kind: Queue }]\n${target("kind: queue, name: b")}`,
      'kind is in several API groups. Add group: "a.test" or "b.test".',
    ],
    [window("components: [chekout], start: 2027-01-09T02:00"), 'is not a component. Did you mean "checkout"?'],
    [window("components: [checkout], start: 2027-02-30T02:00"), "start is not a date and time"],
    [`${ONE}webhooks: [{ name: a, type: flux, secret: x, cluster: us }]`, "cluster is not one of the clusters"],
    ["webhooks: [{ name: a, type: flux }]", "webhooks[0].secret is missing"],
    [
      "components: [{ name: a, manual: true, targets: [{ http: 'https://a.example' }] }]",
      "manual cannot go with targets",
    ],
    ["components: [{ name: a, manual: true, discover: true }]", "manual cannot go with discover"],
    ["components: [{ name: a, alerts: {} }]", "alerts would match every alert"],
    ["components: [{ name: a, alerts: [{ a: b }, {}] }]", "alerts[1] would match every alert"],
    ["components: [{ name: a, alerts: 'service=payments' }]", "like { service: payments }"],
    ...["99.9", "0.999", "100%", "0%", "99,9%", "99.99999%"].map((value) => [
      `components:\n  - name: a\n    objective: ${value}`,
      "objective must be a percentage above 0% and below 100%",
    ]),
    [
      "clusters: [{ name: a }]\ncomponents: [{ name: b, byRegion: true, targets: [{ kind: Node, name: c }] }]",
      "byRegion has no region to show. Give a publicName",
    ],
    ["webhooks: [{ name: a, type: flux, secret: x, expireAfter: 1h }]", "applies only to the type alertmanager"],
    ["notify: [{ type: slack, url: https://a.test, secret: x }]", "notify[0].secret does not apply"],
    ["notify: [{ type: teams }]", "notify[0].url is required for the type teams"],
    ["notify: [{ type: pagerduty, key: k, events: deployment }]", "notify[0].events would never page"],
    ["notify: [{ type: pagerduty }]", "notify[0].key is required for the type pagerduty"],
    ["notify: [{ type: pagerduty, key: k, secret: x }]", "notify[0].secret does not apply: for pagerduty, the key"],
    ["notify: [{ type: slack, url: https://a.test, events: attention }]", "Add audience: operators"],
    ["notify: [{ type: slack, url: https://a.test, components: Shop }]", "notify[0].components[0] is not a component"],
    ["notify: [{ type: webhook, url: 'https://me:a/b@a.test' }]", "notify[0].url has a password with a /"],
    ["notify: [{ type: webhook, url: 'http://me:pass@a.test' }]", "notify[0].url must use https"],
    ["notify: [{ type: webhook, url: https://a.test, secret: whsec_not-base64 }]", "notify[0].secret must be base64"],
    [`links: [${"{ title: a, url: https://a.test },".repeat(21)}]`, "links may hold at most 20 items"],
    ["title: a\nrefresh:\u00a01m", "2:9  This is a no-break space"],
    ["```yaml\ntitle: a\n```", "1:1  This is a Markdown fence"],
    ["title: a\ntitle: b", "2:1  This key is given twice"],
    ["damping:\n\tfail: 1m", "2:1  This line is indented with a tab"],
    ["tokens: [{ name: a, secret: ${A} }]", "a placeholder needs quotes"],
    ["accent: #0b7285", "Put the colour in quotes"],
    ["title: *name", "1:8  This alias has no anchor above it"],
    ["damping: &a { fail: *a }", "This alias is inside its own anchor"],
    ["title: a\n---\ntitle: b", "2:1  A second document starts here"],
  ])("%j", (yaml, expected) => {
    const lines = faultsIn(yaml).split("\n");
    expect(lines).toEqual([expect.stringContaining(expected)]);
    expect(lines[0]).toMatch(/^fleetlamp\.yaml:\d+:\d+ {2}\S/);
  });
});

test("a fault behind an alias is reported where its text is", () => {
  const yaml = "clusters:\n  - name: eu\n    probe: &probe\n      http: eu.test\n  - { name: us, probe: *probe }";
  expect(faultsIn(yaml).match(/^\S+ +\S+/gm)).toEqual([
    "fleetlamp.yaml:4:7  clusters[0].probe.http",
    "fleetlamp.yaml:4:7  clusters[1].probe.http",
  ]);
});

test("lists that are each within their limit may not multiply past the fleet's", () => {
  const many = (count, item) => Array.from({ length: count }, (_, index) => item(index));
  const fleet = (target) =>
    JSON.stringify({
      clusters: many(50, (index) => ({ name: `c${index}` })),
      components: many(11, (index) => ({ name: `s${index}`, targets: many(100, () => target) })),
    });
  expect(faultsIn(fleet({ http: "https://a.test" }))).toContain("has 1,100 HTTP and TCP checks");
  expect(faultsIn(fleet({ clusters: {}, kind: "Node", name: "a" }))).toContain("selects 55,000 objects");
});

test("an empty variable is a fault, not an empty secret", () => {
  expect(faultsIn('tokens: [{ name: a, secret: "${A}" }]', { A: "\n" })).toContain("the variable A, which is empty");
});

test.each([
  'refresh: "${SECRET}"',
  'clusters: [{ name: a, url: "${SECRET}" }]',
  'clusters: [{ name: "${SECRET}" }]\nwebhooks: [{ name: a, type: flux, secret: x, cluster: b }]',
  "tokens: [{ name: a, secret: !8675309121 }]",
  "tokens: [{ name: a, secret: *8675309121 }]",
  'tokens: [{ name: a, secret: "a"8675309121 }]',
])("no message repeats a secret: %j", (yaml) => {
  expect(faultsIn(yaml, { SECRET: "8675309121" })).not.toContain("8675309121");
});

test.each([
  ["http: https://a.test, headers: { Host: shop.test }", /headers\.Host cannot be sent.*Put that name in the URL/],
  ["http: https://a.test, headers: { Content-Length: 1 }", /cannot be sent: the Workers runtime decides it/],
  ["http: https://a.test, headers: { X-Key: a, x-key: b }", /is there twice/],
  ["http: https://a.test, body: hello", /body cannot be sent with GET\. Write method: POST/],
  ["http: https://a.test, method: POST, body: { a: 1 }", /body must be text\. Put JSON in quotes/],
  ["http: https://a.test, method: PSOT", /method is not one of the choices.*POST/],
  ["http: https://a.test, method: HEAD, contains: ok", /contains needs a body.*method: GET/],
  ["http: https://a.test, json: { db: { state: up } }", /json\.db must be one value.*db\.state: up/],
  ["http: https://a.test, slowAbove: 800", /slowAbove has no unit/],
  ["http: https://a.test, slowAbove: 10s", /slowAbove must be shorter than timeout/],
  ["tcp: db.test", /tcp must be a host and a port, like/],
  ['tcp: "db.test:70000"', /tcp must be a host and a port, like/],
  ['tcp: "db.test:5432", contains: ok', /contains is not a setting/],
  ["heartbeat: job", /every is missing/],
  ["heartbeat: job, every: 1h", /is not a webhook of the type heartbeat\. Under webhooks, add/],
])("the check { %s } is refused with its line and a remedy", (fields, expected) => {
  const faults = faultsIn(target(fields));
  expect(faults).toMatch(/^fleetlamp\.yaml:2:\d+ {2}components\[0]\.targets\[0][^\n]*$/);
  expect(faults).toMatch(expected);
});
