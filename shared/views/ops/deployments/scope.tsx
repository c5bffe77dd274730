import type { ComponentChildren } from "preact";
import type { Page as List } from "../../../api/paging.ts";
import type { ClusterSummary } from "../../../status/operator-model.ts";
import { SelectFilter, TabsFilter, useParam } from "../kit/filters.tsx";
import { useList } from "../kit/use-data.ts";
import { Narrowed } from "../parts/narrowed.tsx";
import { periodInWords } from "./words.ts";

/** The first period is the default. */
export function useDeliveryScope(periods: [number, ...number[]]) {
  const [cluster] = useParam("cluster");
  const [application] = useParam("application");
  const [days] = useParam("days");
  return { cluster, application, days: periods.find((period) => String(period) === days) ?? periods[0] };
}

export function ScopeFilters({ periods, children }: { periods: number[]; children?: ComponentChildren }) {
  const clusters = useList<List<ClusterSummary>>("/api/clusters").value?.items ?? [];
  const options = [{ value: "", label: "All clusters" }, ...clusters.map(({ name }) => ({ value: name, label: name }))];
  return (
    <div class="filters">
      <SelectFilter label="Cluster" param="cluster" options={options} />
      {children}
      <Narrowed param="application" label="Application" />
      <div class="push">
        <TabsFilter
          label="Period"
          param="days"
          options={periods.map((days) => ({ value: String(days), label: periodInWords(days) }))}
        />
      </div>
    </div>
  );
}
