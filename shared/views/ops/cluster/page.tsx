import { useParam } from "../kit/filters.tsx";
import { SignedIn } from "../kit/page.tsx";
import { ClusterPage, type InCluster } from "../parts/cluster-page.tsx";
import { capacityLink } from "../parts/links.tsx";
import { type View, Views } from "../parts/views.tsx";
import { Activity } from "./activity.tsx";
import { Demand } from "./demand.tsx";
import { Groups } from "./groups.tsx";
import { Overview } from "./overview.tsx";
import { Pool } from "./pool.tsx";
import { Resilience } from "./resilience.tsx";

const VIEWS: View<InCluster>[] = [
  { id: "", label: "Overview", Content: Overview },
  { id: "groups", label: "Pools and groups", Content: Groups },
  { id: "demand", label: "Pending pods", Content: Demand },
  { id: "activity", label: "Activity", Content: Activity },
  { id: "resilience", label: "Resilience", Content: Resilience },
];

export function CapacityPage() {
  const [name] = useParam("name");
  const [pool] = useParam("pool");
  const [view] = useParam("view");
  return (
    <SignedIn>
      {name && pool && !view ? (
        <Pool cluster={name} name={pool} />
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
