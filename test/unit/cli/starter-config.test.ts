import { expect, test } from "vitest";
import { parse } from "yaml";
import { starterConfig } from "../../../cli/starter-config.ts";
import { resolveConfig } from "../../../shared/config/config.ts";

const read = (yaml) => resolveConfig(parse(yaml), (name) => `value-of-${name}`);
const starter = (contexts, paralus?) => starterConfig({ schema: "fleetlamp.schema.json", contexts, paralus });
const uncomment = (yaml) => yaml.replace(/^( *)# (?= |\w+:)/gm, "$1");

test("each context becomes a cluster that is not published", () => {
  const contexts = ["arn:aws:eks:eu-west-1:1:cluster/prod", "2024", "true", "東京", "a: b # c", "shop/api:6443/me"];
  const { clusters } = read(starter(contexts));
  expect(clusters.map(({ context }) => context)).toEqual(contexts);
  expect(clusters.map(({ name }) => name)).toEqual(["prod", "2024", "true", "東京", "a: b # c", "shop-api:6443-me"]);
  expect(clusters.filter(({ publicName }) => publicName)).toEqual([]);
});

test("EKS clusters of one name in two regions stay apart", () => {
  const google = read(starter(["gke_acme_europe-west1_shop", "gke_acme_us-east1_prod", "gke_beta_us-east1_prod"]));
  expect(google.clusters.map(({ name }) => name)).toEqual(["shop", "gke_acme_us-east1_prod", "gke_beta_us-east1_prod"]);
  const { clusters } = read(starter(["arn:aws:eks:eu:1:cluster/prod", "arn:aws:eks:us:1:cluster/prod"]));
  expect(clusters.map(({ name }) => name)).toEqual(["arn:aws:eks:eu:1:cluster-prod", "arn:aws:eks:us:1:cluster-prod"]);
});

test.each([[[]], [["eu", "us"]]])("with the contexts %j, every commented example is valid", (contexts) => {
  expect(read(uncomment(starter(contexts)))).toMatchObject({
    url: "https://status.example.com",
    paralus: { projects: ["default"] },
    components: [{ name: "Checkout" }],
    tokens: [{ name: "on-call" }],
  });
});
