import { useParam } from "../kit/filters.tsx";
import { SignedIn } from "../kit/page.tsx";
import { ClusterPage, type InCluster, WithReadKinds } from "../parts/cluster-page.tsx";
import { resourcesLink } from "../parts/links.tsx";
import { type View, Views } from "../parts/views.tsx";
import { AllResources } from "./all.tsx";
import { ResourceDetail } from "./detail.tsx";
import { FAMILIES, Family } from "./family.tsx";
import { Namespaces } from "./namespaces.tsx";

const VIEWS: View<InCluster>[] = [
  { id: "", label: "All", Content: AllResources },
  ...FAMILIES.map((family) => ({
    ...family,
    Content: ({ cluster }: InCluster) => <Family cluster={cluster} family={family} />,
  })),
  { id: "namespaces", label: "Namespaces", Content: Namespaces },
];

export function ResourcesPage() {
  const [cluster] = useParam("cluster");
  const [group] = useParam("group");
  const [kind] = useParam("kind");
  const [namespace] = useParam("namespace");
  const [name] = useParam("name");
  return (
    <SignedIn>
      {cluster && kind && name ? (
        <WithReadKinds cluster={cluster}>
          <ResourceDetail cluster={cluster} subject={{ group, kind, namespace, name }} />
        </WithReadKinds>
      ) : (
        <ClusterPage title="Resources" param="cluster">
          {(chosen) => (
            <Views
              views={VIEWS}
              link={(view) => resourcesLink(chosen.name, { view, namespace })}
              props={{ cluster: chosen }}
            />
          )}
        </ClusterPage>
      )}
    </SignedIn>
  );
}
