import { readFileSync } from "node:fs";
import Ajv from "ajv";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { configJsonSchema } from "../../../shared/config/json-schema.ts";

const published = JSON.parse(readFileSync("fleetlamp.schema.json", "utf8"));
const isValid = new Ajv({ strict: false }).compile(published);

test('fleetlamp.schema.json is current: "npm run build:schema" rewrites it', () => {
  expect(published).toEqual(JSON.parse(JSON.stringify(configJsonSchema())));
});

test("every setting has a description", () => {
  const undescribed = [];
  JSON.stringify(published, (key, value) => {
    if (key === "properties") undescribed.push(...Object.keys(value).filter((name) => !value[name].description));
    return value;
  });
  expect(undescribed).toEqual([]);
});

test.each([
  "paralus:\nclusters:",
  "clusters: [{ name: 2024, labels: { tier: 1 } }]",
  'components: [{ name: a, public: "${PUBLIC}", targets: [{ http: https://a.test, expect: 204 }] }]',
  "discovery: { namespaces: [shop] }",
])("an editor accepts %j", (yaml) => expect(isValid(parse(yaml))).toBe(true));

test.each([
  "titel: Acme",
  "clusters: [{ url: https://a.test }]",
  "components: [{ name: a, incidents: sometimes }]",
  "components: [{ name: a, targets: [{ kind: Pod }] }]",
])("an editor marks %j", (yaml) => expect(isValid(parse(yaml))).toBe(false));
