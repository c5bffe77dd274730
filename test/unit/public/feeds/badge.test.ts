import { expect, test } from "vitest";
import { badgeSvg, componentBadge, pageBadge } from "../../../../shared/public/feeds/badge.ts";
import { component, publicView } from "../../../support/outputs.ts";

test.each([
  ["operational", "operational", "green", "#3C1"],
  ["unknown", "unknown", "grey", "#999"],
  ["under_maintenance", "under maintenance", "blue", "#08C"],
  ["degraded_performance", "degraded performance", "yellow", "#DB1"],
  ["partial_outage", "partial outage", "orange", "#F73"],
  ["major_outage", "major outage", "red", "#E43"],
])("%s reads %s on %s", (status, message, color, fill) => {
  const view = publicView({ components: [component("shop", status)] });
  expect(componentBadge(view, "shop")).toEqual({ schemaVersion: 1, label: "SHOP", message, color });
  expect(badgeSvg(pageBadge(view))).toContain(`<title>status: ${message}</title>`);
  expect(badgeSvg(pageBadge(view))).toContain(`fill="${fill}"`);
});

test("a component that is not on the page has no badge", () => {
  expect(componentBadge(publicView(), "billing")).toBeUndefined();
});

test("a name stays text in the image", () => {
  const view = publicView({ components: [component("shop", "operational", { name: '"><script>&\u0000' })] });
  const svg = badgeSvg(componentBadge(view, "shop"));
  expect(svg).toContain('aria-label="&quot;&gt;&lt;script&gt;&amp;\uFFFD: operational"');
  expect(svg).not.toContain("<script");
});
