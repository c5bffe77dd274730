import type { OperatorIncident, Precursor } from "../../../shared/incidents/model.ts";
import { isFailing } from "../../../shared/lib/status.ts";
import { humanize } from "../../../shared/lib/text.ts";
import { Markdown } from "../../../shared/public/views/parts/markdown.tsx";
import { IMPACT_TONES, isOver } from "../../../shared/public/views/parts/tone.ts";
import type { ComponentReport } from "../../../shared/status/model.ts";
import { ComponentTags, useComponents } from "../components/names.tsx";
import { Fact } from "../kit/figures.tsx";
import { OpsPage, Section } from "../kit/page.tsx";
import { url, withQuery } from "../kit/request.ts";
import { useScope } from "../kit/session.ts";
import { Callout, Loaded } from "../kit/states.tsx";
import { LocalTime } from "../kit/time.tsx";
import { useData } from "../kit/use-data.ts";
import { Delete } from "./actions.tsx";
import { Correct, Edit, Publish } from "./edit.tsx";
import { Postmortem } from "./postmortem.tsx";
import { authorOf, IncidentState, lengthOf } from "./state.tsx";
import { UpdateForm } from "./update-form.tsx";

interface Props {
  incident: OperatorIncident;
  components: ComponentReport[];
}

const Causes = ({ incident, components }: Props) => (
  <Section title="Cause" summary="What monitoring saw when it opened or grew. Only operators see this.">
    <ul class="card rows">
      {incident.cause.map(({ component, cluster, reason, at }) => (
        <li key={`${component} ${cluster} ${reason}`} class="spread">
          <span>
            <a href={withQuery("/ops/components", { q: component })}>
              {components.find(({ id }) => id === component)?.name ?? component}
            </a>
            : {reason}
          </span>
          <small>
            {cluster && `${cluster} · `}
            <LocalTime at={at} />
          </small>
        </li>
      ))}
    </ul>
  </Section>
);

/** Like the public list of updates, with authors and internal notes. */
const Timeline = ({ incident, mayPost }: { incident: OperatorIncident; mayPost: boolean }) => (
  <ol class="updates">
    {incident.updates.map((update) => (
      <li key={update.id} class={update.internal ? "note" : isOver(update) ? "good" : undefined}>
        <div class="update-head">
          {mayPost && <Correct incident={incident} update={update} />}
          <strong>{update.internal ? "Internal note" : humanize(update.status)}</strong>
          <small class="byline">
            <LocalTime at={update.at} /> · {authorOf(update)}
          </small>
        </div>
        <Markdown text={update.body} />
      </li>
    ))}
  </ol>
);

/** Monitoring opened it and may no longer resolve it, so it could be forgotten. */
function Recovered({ incident, components }: Props) {
  const affected = components.filter(({ id }) => incident.components.includes(id));
  const hasRecovered = affected.length > 0 && affected.every(({ observed }) => observed === "operational");
  if (incident.origin !== "automatic" || incident.resolvedAt || incident.resolvesItself || !hasRecovered) return null;
  const stillShown = affected.filter(({ status }) => isFailing(status)).map(({ name }) => name);
  return (
    <Callout tone="info" title="Monitoring shows no problem any more.">
      It stays open until a person resolves it.
      {stillShown.length > 0 && ` The status page still shows a problem with ${stillShown.join(", ")}.`}
    </Callout>
  );
}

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
  const { value } = data;

  const actions = value && (
    <>
      {mayPost && value.draft && <Publish incident={value} />}
      {!value.draft && (
        <a class="button" href={url`/incidents/${id}`}>
          Public page
        </a>
      )}
      {mayPost && <Edit incident={value} components={components} />}
      {value.resolvedAt && <Postmortem id={id} />}
      {mayDelete && <Delete incident={value} />}
    </>
  );

  return (
    <OpsPage title={value?.title ?? "Incident"} back={{ title: "Incidents", href: "/ops/incidents" }} actions={actions}>
      <Loaded data={data}>
        {(incident) => (
          <>
            {incident.draft && <Callout tone="info">This is a draft. The public cannot see it yet.</Callout>}
            <Recovered incident={incident} components={components} />
            <dl class="card padded facts">
              <Fact label="Status">
                <IncidentState incident={incident} />
              </Fact>
              <Fact label="Impact">{humanize(incident.impact)}</Fact>
              <Fact label="Began">
                <LocalTime at={incident.startedAt} />
              </Fact>
              <Fact label={incident.resolvedAt ? "Lasted" : "Open for"}>{lengthOf(incident)}</Fact>
              {incident.intervals && (
                <Fact label="Was open">
                  {incident.intervals.map(({ start, end }) => (
                    <div key={start}>
                      {!end && "Since "}
                      <LocalTime at={start} until={end} />
                    </div>
                  ))}
                </Fact>
              )}
              <Fact label="Opened">{incident.origin === "automatic" ? "Automatically" : "By an operator"}</Fact>
              {incident.components.length > 0 && (
                <Fact label="Components">
                  <ComponentTags ids={incident.components} components={components} />
                </Fact>
              )}
            </dl>
            {incident.cause.length > 0 && <Causes incident={incident} components={components} />}
            <div class="columns">
              {mayPost && (
                <Section title="Post an update">
                  <div class="card padded">
                    <UpdateForm incident={incident} components={components} />
                  </div>
                </Section>
              )}
              <Section title="Updates">
                <div class={`card padded ${IMPACT_TONES[incident.impact]}`}>
                  <Timeline incident={incident} mayPost={mayPost} />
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
