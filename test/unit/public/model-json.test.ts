import { expect, test } from "vitest";
import { unpackModel } from "../../../functions/cache/packed-model.ts";
import { modelJson } from "../../../functions/journal/public/model-json.ts";
import { incident } from "../../support/public-view.ts";

test("a model's text stays right as its history grows, is cut short and is replaced", () => {
  const spans = [
    { status: "major_outage", start: 1, end: 2, beforeMonitoring: true },
    { status: "operational", start: 2, end: 4 },
    { status: "under_maintenance", start: 6, end: 7 },
    { status: "operational", start: 7, end: 8 },
  ];
  const incidents = [incident("a", { title: 'A "quoted" title' })];
  const grown = spans.with(-1, { ...spans[3], end: 9 });
  for (const history of [[], spans.slice(0, 1), spans, grown, grown.slice(1), structuredClone(spans).reverse()]) {
    const model = {
      fingerprint: "ours",
      number: 1,
      components: [{ freshUntil: 5, history }],
      incidents,
      maintenance: [],
    };
    expect(unpackModel(modelJson(model), "ours")).toEqual(model);
  }
});

test("a model of another config or of another form is not read", () => {
  const model = { fingerprint: "ours", components: [{ freshUntil: 5, history: [] }], incidents: [], maintenance: [] };
  expect(unpackModel(modelJson(model), "theirs")).toBeUndefined();
  for (const text of [JSON.stringify(model), "", "null"]) expect(unpackModel(text, "ours")).toBeUndefined();
});
