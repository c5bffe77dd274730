import { expect, test } from "vitest";
import { real, swagger } from "../../../cli/demo/paralus/dialects.ts";
import { createRecord } from "../../../cli/demo/paralus/record.ts";
import { applyChange, ClusterChange, ClusterManifest, readParalusManifest } from "../../../shared/paralus/input.ts";

test.each([
  ["YAML", "metadata:\n  name: eu\nspec: {}\n"],
  ["YAML with old Mac line ends", "metadata:\r  name: eu\rspec: {}\r"],
  ["YAML with empty keys", "metadata:\n  name: eu\n  description:\n  labels:\nspec:\n  metro:\n"],
  ["JSON indented with tabs", '{\n\t"metadata": {\n\t\t"name": "eu"\n\t},\n\t"spec": {}\n}'],
  ["JSON with nulls", '{"metadata":{"name":"eu","labels":null},"spec":{"params":null}}'],
])("%s reads as the same manifest", (_, body) => {
  expect(readParalusManifest(body, ClusterManifest)).toEqual({ metadata: { name: "eu" }, spec: {} });
});

test.each([
  ["the server", real],
  ["the swagger", swagger],
])("a manifest saved in the form of %s can be sent back, and changes nothing", (_, dialect) => {
  const record = createRecord({ name: "eu", labels: { env: "prod" }, metro: { name: "oslo", city: "Oslo" } });
  const saved = JSON.stringify(dialect.cluster({ ...record, proxyConfig: {} }));
  const { status, ...stored } = JSON.parse(saved);
  expect(applyChange(stored, readParalusManifest(saved, ClusterChange), { project: "default", name: "eu" })).toEqual(
    stored,
  );
});
