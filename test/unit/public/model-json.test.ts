import { expect, test } from "vitest";
import { modelJson } from "../../../functions/journal/public/model-json.ts";
import { incident } from "../../support/public-view.ts";

test("a model's text stays right as its history grows, is cut short and is replaced", () => {
  const spans = [1, 2, 3, 4].map((start) => ({ status: "operational", start, end: start + 1 }));
  const incidents = [incident("a", { title: 'A "quoted" title' })];
  const grown = spans.with(-1, { ...spans[3], end: 9 });
  for (const history of [[], spans.slice(0, 1), spans, grown, grown.slice(1), structuredClone(spans).reverse()]) {
    const model = { number: 1, components: [{ freshUntil: 5, history }], incidents, maintenance: [] };
    expect(JSON.parse(modelJson(model))).toEqual(model);
  }
});
