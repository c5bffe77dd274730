import type { Application, ApplicationInCluster } from "../../../shared/applications/model.ts";
import { sortBy } from "../../../shared/lib/collections.ts";
import { plural } from "../../../shared/lib/text.ts";
import { Badge } from "../../../shared/public/views/parts/badge.tsx";
import { SearchFilter, SelectFilter, useParam } from "../kit/filters.tsx";
import { SignedIn } from "../kit/page.tsx";
import { withQuery } from "../kit/request.ts";
import { Empty, Loaded, ShowMore } from "../kit/states.tsx";
import { Ago } from "../kit/time.tsx";
import { useList, usePagedList } from "../kit/use-data.ts";
import { resourceLink } from "../parts/links.tsx";
import { Answer, AnsweredPage } from "../parts/views.tsx";
import { shortRevision } from "../parts/words.ts";
import { applicationsInWords, rankOf, STANDINGS, standingOf, worstRankOf } from "./words.ts";

/** In a larger fleet, the clusters that lag come first and the rest are folded away. */
const MOST_SHOWN = 12;

const STATES = [
  { value: "", label: "Any state" },
  { value: "failed", label: "Failed" },
  { value: "pending", label: "Rolling out" },
];

function Placement({ placement }: { placement: ApplicationInCluster }) {
  const { cluster, revision = "", images, synced = [], since, reason, workloads } = placement;
  const standing = standingOf(placement);
  const { word, tone } = STANDINGS[standing];
  return (
    <li class={standing === "landed" ? undefined : `lagging ${tone}`}>
      <div>
        <a href={workloads[0] && resourceLink(cluster, workloads[0])}>{cluster}</a>
        <Badge tone={tone}>{word}</Badge>
      </div>
      <div>
        <code title={images.join("\n")}>{shortRevision(revision)}</code>
        <small>{since && <Ago at={since} />}</small>
      </div>
      {synced.length > 0 && <small>From {synced.map(shortRevision).join(", ")}</small>}
      {reason && <small>{reason}</small>}
    </li>
  );
}

const Placements = ({ clusters }: Pick<Application, "clusters">) => (
  <ul class="placements">
    {clusters.map((each) => (
      <Placement key={each.cluster} placement={each} />
    ))}
  </ul>
);

function ApplicationRow({ name, clusters }: Application) {
  const ordered = clusters.length > MOST_SHOWN ? sortBy(clusters, rankOf) : clusters;
  const rest = ordered.slice(MOST_SHOWN);
  return (
    <li>
      <div>
        <h2>{name}</h2>
        <small>
          <a href={withQuery("/ops/deployments", { q: name, days: 30 })} aria-label={`Deployments of ${name}`}>
            Deployments
          </a>
        </small>
      </div>
      <div>
        <Placements clusters={ordered.slice(0, MOST_SHOWN)} />
        {rest.length > 0 && (
          <details>
            <summary>{plural(rest.length, "more cluster")}</summary>
            <Placements clusters={rest} />
          </details>
        )}
      </div>
    </li>
  );
}

function Applications() {
  const [q] = useParam("q");
  const [cluster] = useParam("cluster");
  const [state] = useParam("state");
  const data = usePagedList("/api/applications", { q, cluster, state });
  const clusters = (useList("/api/clusters").value?.items ?? []).filter(({ source }) => source === "direct");
  const options = [{ value: "", label: "All clusters" }, ...clusters.map(({ name }) => ({ value: name, label: name }))];
  return (
    <>
      <div class="filters">
        <SearchFilter label="Search applications" />
        <SelectFilter label="Runs in" param="cluster" options={options} />
        <SelectFilter label="State" param="state" options={STATES} />
      </div>
      <Loaded data={data}>
        {({ items, page }) => (
          <>
            <Answer>{applicationsInWords(items, page.hasMore)}</Answer>
            {items.length > 0 ? (
              <ul class="card rows applications">
                {sortBy(items, worstRankOf).map((each) => (
                  <ApplicationRow key={each.name} {...each} />
                ))}
              </ul>
            ) : q || cluster || state ? (
              <Empty title="Nothing matches">Try fewer filters.</Empty>
            ) : (
              <Empty title="No applications">
                They are made of the Deployments, StatefulSets, DaemonSets and Rollouts in the clusters that Fleetlamp
                reads directly.
              </Empty>
            )}
          </>
        )}
      </Loaded>
      <ShowMore more={data.more} />
    </>
  );
}

export const ApplicationsPage = () => (
  <SignedIn>
    <AnsweredPage title="Applications">
      <Applications />
    </AnsweredPage>
  </SignedIn>
);
