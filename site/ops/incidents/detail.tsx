import type { Precursor } from "../../../shared/incidents/model.ts";
import { humanize } from "../../../shared/public/views/parts/format.ts";
import { IMPACT_TONES } from "../../../shared/public/views/parts/tone.ts";
import { Updates } from "../../../shared/public/views/parts/updates.tsx";
import { ComponentTags, useComponents } from "../components/names.tsx";
import { Fact } from "../kit/figures.tsx";
import { OpsPage, Section } from "../kit/page.tsx";
import { url, withQuery } from "../kit/request.ts";
import { useScope } from "../kit/session.ts";
import { Callout, Loaded } from "../kit/states.tsx";
import { LocalTime } from "../kit/time.tsx";
import { useData } from "../kit/use-data.ts";
import { Correct, Delete, Edit, Publish, UpdateForm } from "./actions.tsx";
import { IncidentState, lengthOf } from "./state.tsx";

const pageOf = ({ type, id, cluster }: Precursor) =>
  type === "deployment"
    ? withQuery("/ops/deployments", { id })
    : withQuery("/ops/cluster", { name: cluster, view: "activity" });

const Precursors = ({ precursors }: { precursors: Precursor[] }) => (
  <Section title="Just before it began" summary="Changes to the same targets. Only operators see these.">
    <ul class="card rows">
      {precursors.map((precursor) => (
        <li key={precursor.id} class="spread">
          <a href={pageOf(precursor)}>{precursor.summary}</a>
          <small>
            {precursor.cluster && `${precursor.cluster} · `}
            <LocalTime at={precursor.at} />
          </small>
        </li>
      ))}
    </ul>
  </Section>
);

export function IncidentDetail({ id }: { id: string }) {
  const data = useData("/api/ops/incidents/{id}", { id });
  const components = useComponents();
  const mayPost = useScope("incidents");
  const mayDelete = useScope("admin");
  const { value, reload } = data;

  const actions = value && (
    <>
      {mayPost && value.draft && <Publish incident={value} onChange={reload} />}
      {!value.draft && (
        <a class="button" href={url`/incidents/${id}`}>
          Public page
        </a>
      )}
      {mayPost && <Edit incident={value} components={components} onChange={reload} />}
      {mayDelete && <Delete incident={value} />}
    </>
  );

  return (
    <OpsPage title={value?.title ?? "Incident"} back={{ title: "Incidents", href: "/ops/incidents" }} actions={actions}>
      <Loaded data={data}>
        {(incident) => (
          <>
            {incident.draft && <Callout tone="info">This is a draft. The public cannot see it yet.</Callout>}
            <dl class="card padded facts">
              <Fact label="Status">
                <IncidentState incident={incident} />
              </Fact>
              <Fact label="Impact">{humanize(incident.impact)}</Fact>
              <Fact label="Began">
                <LocalTime at={incident.startedAt} />
              </Fact>
              <Fact label={incident.resolvedAt ? "Lasted" : "Open for"}>{lengthOf(incident)}</Fact>
              <Fact label="Opened">{incident.origin === "automatic" ? "Automatically" : "By an operator"}</Fact>
              {incident.components.length > 0 && (
                <Fact label="Components">
                  <ComponentTags ids={incident.components} components={components} />
                </Fact>
              )}
            </dl>
            <div class="columns">
              {mayPost && (
                <Section title="Post an update">
                  <div class="card padded">
                    <UpdateForm incident={incident} onChange={reload} />
                  </div>
                </Section>
              )}
              <Section title="Updates">
                <div class={`card padded ${IMPACT_TONES[incident.impact]}`}>
                  <Updates
                    updates={incident.updates}
                    aside={(update) => (
                      <>
                        <LocalTime at={update.at} />
                        {mayPost && <Correct incident={incident} update={update} onChange={reload} />}
                      </>
                    )}
                  />
                </div>
              </Section>
            </div>
            {incident.precursors.length > 0 && <Precursors precursors={incident.precursors} />}
          </>
        )}
      </Loaded>
    </OpsPage>
  );
}
