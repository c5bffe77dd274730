import { useParam } from "../kit/filters.tsx";
import { SignedIn } from "../kit/page.tsx";
import { ClusterPage, type InCluster, WithReadKinds } from "../parts/cluster-page.tsx";
import { capacityLink } from "../parts/links.tsx";
import { type View, Views } from "../parts/views.tsx";
import { Activity } from "./activity.tsx";
import { DemandTab } from "./demand.tsx";
import { Groups } from "./groups.tsx";
import { OverviewTab } from "./overview.tsx";
import { Pool } from "./pool.tsx";
import { ResilienceTab } from "./resilience.tsx";

const VIEWS: View<InCluster>[] = [
  { id: "", label: "Overview", Content: OverviewTab },
  { id: "groups", label: "Pools and groups", Content: Groups },
  { id: "demand", label: "Pending pods", Content: DemandTab },
  { id: "activity", label: "Activity", Content: Activity },
  { id: "resilience", label: "Resilience", Content: ResilienceTab },
];

export function CapacityPage() {
  const [name] = useParam("name");
  const [pool] = useParam("pool");
  const [view] = useParam("view");
  return (
    <SignedIn>
      {name && pool && !view ? (
        <WithReadKinds cluster={name}>
          <Pool cluster={name} name={pool} />
        </WithReadKinds>
      ) : (
        <ClusterPage title="Capacity" param="name">
          {(cluster) => (
            <Views views={VIEWS} link={(id) => capacityLink(cluster.name, { view: id })} props={{ cluster }} />
          )}
        </ClusterPage>
      )}
    </SignedIn>
  );
}
