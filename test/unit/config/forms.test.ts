import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { parse } from "yaml";
import { resolveFile, withStandInSecrets } from "../../../cli/config-file.ts";
import { parseYaml, readYamlFile } from "../../../cli/yaml-file.ts";

const folder = await mkdtemp(join(tmpdir(), "fleetlamp-config-"));
afterAll(() => rm(folder, { recursive: true }));

const read = (yaml, variables = {}) => resolveFile(parseYaml(yaml, "fleetlamp.yaml"), (name) => variables[name]);

async function saved(bytes) {
  const file = join(folder, "fleetlamp.yaml");
  await writeFile(file, bytes);
  return resolveFile(await readYamlFile(file), () => undefined);
}

const PLAIN = `title: Café
refresh: 90m
clusters:
  - { name: eu, url: https://eu.test, token: abc, labels: { env: prod } }
  - { name: us, url: https://us.test, token: abc, labels: { env: prod } }
components:
  - name: Shop
    targets:
      - { cluster: eu, kind: Deployment, namespace: "2024", name: web }
`;

test.each([
  ["CRLF", PLAIN.replaceAll("\n", "\r\n")],
  ["a byte-order mark", `\uFEFF${PLAIN}`],
  ["UTF-16", Buffer.from(`\uFEFF${PLAIN}`, "utf16le")],
  ["JSON", JSON.stringify(parse(PLAIN), null, "\t")],
  ["comments and document markers", `# Ours\n---\n${PLAIN.replace("90m", "90m # slow")}---\n`],
  [
    "anchors and merge keys",
    PLAIN.replace("- { name: eu", "- &eu { name: eu").replace(
      /\{ name: us.*/,
      "{ <<: *eu, name: us, url: https://us.test }",
    ),
  ],
  ["empty keys", `${PLAIN}    group:\nparalus:\nwebhooks:\ndamping:\n  fail:\n`],
  ["a trailing slash", PLAIN.replace("eu.test", "eu.test/")],
  ["a kind in lower case", PLAIN.replace("Deployment", "deployment")],
  ["a kind by its plural", PLAIN.replace("Deployment", "deployments")],
  ["a number where text is meant", PLAIN.replace('"2024"', "2024")],
  ["a compound duration", PLAIN.replace("90m", "1h30m")],
  ["a token that ends in a newline", PLAIN.replace("token: abc", 'token: "abc\\r\\n"')],
])("a config with %s reads the same", async (_, bytes) => {
  expect(await saved(bytes)).toEqual(read(PLAIN));
});

test("a file in a legacy encoding is refused, not misread", async () => {
  await expect(saved(Buffer.from(PLAIN, "latin1"))).rejects.toThrow("is not in UTF-8");
});

test("a file over the size limit is refused", async () => {
  await expect(saved("#".repeat(8 * 1024 * 1024 + 1))).rejects.toThrow("larger than 8 MiB");
});

test.each(["", "# Nothing yet\n", "---\n"])("the file %j means every default", (yaml) => {
  expect(read(yaml)).toMatchObject({ title: "Status", refresh: 60_000, staleAfter: 300_000, clusters: [] });
});

test("what looks like a number keeps its digits", () => {
  const { clusters } = read(
    "clusters: [{ name: 007, labels: { version: 1.10, account: 12345678901234567890, hex: 1e3 } }]",
  );
  expect(clusters[0]).toMatchObject({
    name: "007",
    labels: { version: "1.10", account: "12345678901234567890", hex: "1e3" },
  });
});

test("a placeholder may stand for a flag, a number or a duration", () => {
  const yaml = `refresh: \${REFRESH}
discovery: \${ON}
components: [{ name: Shop, public: "\${OFF}", targets: [{ http: https://a.test, expect: "\${CODE}" }] }]`;
  expect(read(yaml, { REFRESH: "5s", ON: "true", OFF: "false", CODE: "204" })).toMatchObject({
    refresh: 5000,
    discovery: {},
    components: [{ public: false, targets: [{ expect: [204] }] }],
  });
});

test("a variable's value is taken as it is, and a doubled $ keeps a placeholder as text", () => {
  expect(read('title: "${A} $${B}"', { A: "$& ${C}: x" }).title).toBe("$& ${C}: x ${B}");
});

test("names in any script give ids", () => {
  const { components } = read("components: [{ name: 決済 API }, { name: Оплата }, { name: भुगतान }]");
  expect(components.map(({ id }) => id)).toEqual(["決済-api", "оплата", "भुगतान"]);
});

test("maintenance may name a component or a published cluster by name or id", () => {
  const { maintenance } = read(`clusters: [{ name: eu, publicName: Europe, id: eu-1 }]
components: [{ name: Web shop }, { name: Search, id: find }]
discovery: true
maintenance: [{ title: Upgrade, start: 2027-01-09T02:00, duration: 1h, components: [Europe, Web shop, find, Found later] }]`);
  expect(maintenance[0].components).toEqual(["eu-1", "web-shop", "find", "found-later"]);
});

test("a custom kind is collected once, however its targets spell it", () => {
  const { resources, components } = read(`clusters: [{ name: eu }]
resources: [{ group: a.test, kind: Policy, plural: policies }]
components:
  - name: Shop
    targets:
      - { kind: policy, name: a }
      - { group: a.test, kind: policies, name: b }
      - { group: b.test, kind: Queue, name: c }
      - { group: b.test, kind: queues, name: d }`);
  expect(resources.map(({ kind }) => kind)).toEqual(["Policy", "Queue"]);
  expect(components[0].targets.map(({ ref }) => `${ref.group}/${ref.kind}`)).toEqual([
    "a.test/Policy",
    "a.test/Policy",
    "b.test/Queue",
    "b.test/Queue",
  ]);
});

test("stand-ins cover every credential, but no other variable", () => {
  const secrets = `clusters: [{ name: eu, url: https://eu.test, token: "\${A}", headers: { Key: "\${B}" } }]
notify: [{ type: webhook, url: "\${C}", secret: "\${D}" }]\n`;
  const sketch = (yaml) => {
    const file = parseYaml(yaml, "fleetlamp.yaml");
    return resolveFile(
      file,
      withStandInSecrets(file, () => undefined),
    );
  };
  expect(sketch(secrets).clusters[0].url).toBe("https://eu.test");
  expect(() => sketch(`${secrets}url: \${E}`)).toThrow("needs the variable E");
});

test("a whole number may be written as 204.0, and a fraction is still refused", () => {
  const expecting = (code) =>
    read(`components: [{ name: Shop, targets: [{ http: https://a.test, expect: ${code} }] }]`);
  expect(expecting("204.0").components[0].targets[0].expect).toEqual([204]);
  expect(() => expecting("204.50")).toThrow("must be a whole number");
});
