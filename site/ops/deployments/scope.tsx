import type { ComponentChildren } from "preact";
import { SelectFilter, useParam } from "../kit/filters.tsx";
import { useList } from "../kit/use-data.ts";
import { Narrowed } from "../parts/narrowed.tsx";
import { PeriodFilter, type Periods, useDays } from "../parts/period.tsx";

const CHOICES = [1, 7, 30, 90];
export const TIMELINE_PERIODS = { choices: CHOICES, usual: 7 };
export const METRICS_PERIODS = { choices: CHOICES, usual: 30 };

export function useDeliveryScope(periods: Periods) {
  const [cluster] = useParam("cluster");
  const [application] = useParam("application");
  const days = useDays(periods);
  return { cluster, application, days };
}

export function ScopeFilters({ periods, children }: { periods: Periods; children?: ComponentChildren }) {
  const clusters = useList("/api/clusters").value?.items ?? [];
  const options = [{ value: "", label: "All clusters" }, ...clusters.map(({ name }) => ({ value: name, label: name }))];
  return (
    <div class="filters">
      <SelectFilter label="Cluster" param="cluster" options={options} />
      {children}
      <Narrowed param="application" label="Application" />
      <div class="push">
        <PeriodFilter periods={periods} />
      </div>
    </div>
  );
}
