import { expect, onTestFinished, test } from "vitest";
import { capacity } from "../../../cli/demo/scenes/capacity.ts";
import { infrastructure } from "../../../cli/demo/scenes/infrastructure.ts";
import { planning } from "../../../cli/demo/scenes/planning.ts";
import { shop } from "../../../cli/demo/scenes/shop.ts";
import { buildStage } from "../../../cli/demo/stage.ts";
import { DAY } from "../../../shared/lib/time.ts";
import { historyOf } from "../../../shared/planning/history/history.ts";
import { HistoryRow } from "../../../shared/planning/history/peaks.ts";
import { NOW } from "../../support/capacity.ts";

test.each([0, 5])(
  "the demo forecasts against its autoscalers' limits, on a weekday or a weekend (%i)",
  async (days) => {
    const now = NOW + days * DAY;
    const { fleet, stop } = await buildStage(now);
    onTestFinished(stop);
    for (const scene of [infrastructure, shop, capacity]) scene(fleet);
    const rows = planning(fleet)
      .past(now)
      .map(({ row }) => HistoryRow.parse(row));
    const daysOf = (name) => rows.filter(({ cluster }) => cluster === name);
    const forecastOf = (name) => historyOf(daysOf(name), 90, now).forecast;

    expect(forecastOf("prod-eu")).toMatchObject({ resource: "cpu", against: "ceiling", atLeast: undefined });
    expect(forecastOf("prod-us")).toMatchObject({ against: "ceiling", atLeast: true });
  },
);
