import type { ComponentChildren } from "preact";
import { isDefined, unique } from "../../../shared/lib/collections.ts";
import type { ResourceSummary } from "../../../shared/resources/answers/model.ts";
import { matches, SearchFilter, SelectFilter, useParam } from "../kit/filters.tsx";
import { fullName } from "../parts/links.tsx";
import { HEALTH_TONES } from "./health.tsx";

const NOT_HEALTHY = "not-healthy";

const HEALTH_OPTIONS = [
  { value: "", label: "Any health" },
  { value: NOT_HEALTHY, label: "Not healthy" },
  ...Object.keys(HEALTH_TONES).map((value) => ({ value, label: value })),
];

/** Whether a resource passes the filters in the URL. */
export function useResourceFilter(): (resource: ResourceSummary) => boolean {
  const [search] = useParam("q");
  const [namespace] = useParam("namespace");
  const [wanted] = useParam("health");
  return ({ ref, health, message }) =>
    (!namespace || ref.namespace === namespace) &&
    (!wanted || health === wanted || (wanted === NOT_HEALTHY && health !== "Healthy")) &&
    (!search || matches(search, ref.kind, fullName(ref), message));
}

export function ResourceFilters({
  resources,
  children,
}: {
  resources: ResourceSummary[];
  children?: ComponentChildren;
}) {
  const namespaces = unique(resources.map(({ ref }) => ref.namespace))
    .filter(isDefined)
    .sort();
  const options = [{ value: "", label: "All namespaces" }, ...namespaces.map((value) => ({ value, label: value }))];
  return (
    <div class="filters">
      <SearchFilter label="Search by name, kind or message" />
      <SelectFilter label="Health" param="health" options={HEALTH_OPTIONS} />
      <SelectFilter label="Namespace" param="namespace" options={options} />
      {children}
    </div>
  );
}
