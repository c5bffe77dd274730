import fc from "fast-check";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { deployFaults } from "../../../cli/deploy/limits.ts";
import { packSecrets, separateSecrets } from "../../../cli/deploy/secrets.ts";
import { resolveConfig } from "../../../shared/config/config.ts";
import { describeFault } from "../../../shared/config/faults.ts";

const refusals = (yaml) => [...deployFaults(resolveConfig(parse(yaml), () => undefined))].map(describeFault);
const cluster = (url) => `clusters: [{ name: eu, url: "${url}" }]`;

test.each([
  ["clusters: [{ name: eu, context: eu }]", /^clusters\[0].context needs a kubeconfig.*manifest tunnel/],
  [cluster("https://203.0.113.7:6443"), /^clusters\[0].url is a bare IP address.*manifest tunnel/],
  [cluster("https://[2001:db8::1]"), /is a bare IP address/],
  [cluster("http://localhost:8001"), /is a private name/],
  [cluster("https://kubernetes.default.svc"), /is a private name/],
  [cluster("https://abc.gr7.eu-west-1.eks.amazonaws.com"), /private CA.*manifest tunnel/],
  ["components: [{ name: a, targets: [{ http: http://10.0.0.1/healthz }] }]", /targets\[0].http is a bare IP/],
  ["paralus: { url: https://console.internal, apiKey: a }", /^paralus.url is a private name/],
  ['components: [{ name: a, targets: [{ tcp: "10.0.0.1:5432" }] }]', /targets\[0].tcp is private/],
  ['components: [{ name: a, targets: [{ tcp: "mail.example.com:25" }] }]', /port 25, which Cloudflare blocks/],
  ["refresh: 10s", /^staleAfter must be at least 70s on Cloudflare/],
])("deploy refuses %s", (yaml, expected) => {
  expect(refusals(yaml)).toEqual([expect.stringMatching(expected)]);
});

test("deploy accepts a tunnel, and a staleAfter that just covers KV's lag", () => {
  expect(refusals(`${cluster("https://k8s.example.com")}\nstaleAfter: 2m`)).toEqual([]);
});

test("a secret written in the file leaves the bundle, and the settings stay the same", () => {
  const raw = parse(`title: "\${TITLE}"
tokens: [{ name: a, secret: hunter1 }]
clusters: [{ name: eu, url: https://eu.test, token: "\${TOKEN}", labels: { token: plain }, headers: { Key: "hunter2 \${TOKEN}" } }]
notify: [{ type: slack, url: https://hooks.test/hunter3 }, { type: pagerduty, key: hunter6, audience: operators }]`);
  const variables = (name) =>
    ({ TITLE: "Acme", TOKEN: "hunter4", FLEETLAMP_ADMIN_TOKEN: "hunter5", UNUSED: "x" })[name];
  const { config, values } = separateSecrets(raw, variables);

  expect(JSON.stringify(config)).not.toContain("hunter");
  expect(config.clusters[0].labels).toEqual({ token: "plain" });
  expect(values).toMatchObject({ FLEETLAMP_ADMIN_TOKEN: "hunter5" });
  expect(values).not.toHaveProperty("UNUSED");
  expect(resolveConfig(config, (name) => values[name])).toEqual(resolveConfig(raw, variables));
});

test("any values fit a Worker's slots and come back unchanged", () => {
  const values = fc.dictionary(
    fc.stringMatching(/^[A-Z]{1,20}$/),
    fc.string({ unit: "binary", maxLength: 900, size: "max" }),
    { maxKeys: 20 },
  );
  fc.assert(
    fc.property(values, (values) => {
      const chunks = Object.values(packSecrets(values));
      expect(Math.max(...chunks.map((chunk) => Buffer.byteLength(chunk)))).toBeLessThanOrEqual(5000);
      expect(JSON.parse(chunks.map((chunk) => chunk.trim()).join(""))).toEqual({ ...values });
    }),
    { seed: 1, numRuns: 30 },
  );
});

test("a token for each of 500 clusters fits, and more than a Worker holds is refused", () => {
  const tokens = (length) =>
    Object.fromEntries(Array.from({ length: 500 }, (_, index) => [`TOKEN_${index}`, "x".repeat(length)]));
  expect(Object.keys(packSecrets(tokens(1100))).length).toBeLessThan(128);
  expect(() => packSecrets(tokens(1300))).toThrow("a Worker holds 600 kB");
});

test("an identity provider that a Worker cannot reach stops the deployment", () => {
  const pathsFor = (issuer) => {
    const signIn = { issuer, clientId: "fleetlamp", roles: [{ groups: ["sre"], scopes: ["admin"] }] };
    return [...deployFaults(resolveConfig({ signIn }, () => undefined))].map(({ path }) => path.join("."));
  };
  expect(pathsFor("https://keycloak.internal/realms/shop")).toEqual(["signIn.issuer"]);
  expect(pathsFor("https://id.example.com")).toEqual([]);
});
