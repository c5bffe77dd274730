import { useState } from "preact/hooks";
import { groupBy } from "../../../shared/lib/collections.ts";
import { humanize } from "../../../shared/lib/text.ts";
import { Badge } from "../../../shared/public/views/parts/badge.tsx";
import { matches, SearchFilter, useParam } from "../kit/filters.tsx";
import { OpsPage, Section } from "../kit/page.tsx";
import { request } from "../kit/request.ts";
import { access } from "../kit/session.ts";
import { SignIn } from "../kit/sign-in.tsx";
import { Empty, Loaded } from "../kit/states.tsx";
import { type Data, usePolling } from "../kit/use-data.ts";
import { curlExample, needsToken } from "./example.ts";
import { FieldList } from "./fields.tsx";
import { type ApiMessage, fieldsOf, type OpenApi, type Route, routesOf } from "./openapi.ts";

const DOCUMENT = "/api/openapi.json";
const METHOD_TONES: Record<string, string> = { GET: "info", POST: "good", DELETE: "bad" };

function Part({ api, title, message }: { api: OpenApi; title: string; message: ApiMessage }) {
  const schema = Object.values(message.content ?? {})[0]?.schema;
  return (
    <div>
      <h3>
        {title} <small>{message.description}</small>
      </h3>
      {schema && <FieldList api={api} fields={fieldsOf(api, schema)} />}
    </div>
  );
}

function RouteDetail({ api, route }: { api: OpenApi; route: Route }) {
  const parameters = (route.parameters ?? []).map(({ name, required = false, description, schema }) => ({
    name,
    required,
    schema: { description, ...schema },
  }));
  return (
    <div class="stack">
      {route.description && <p>{route.description}</p>}
      <pre class="code">{curlExample(route, location.origin)}</pre>
      {parameters.length > 0 && (
        <div>
          <h3>Parameters</h3>
          <FieldList api={api} fields={parameters} />
        </div>
      )}
      {route.requestBody && <Part api={api} title="Body" message={route.requestBody} />}
      {Object.entries(route.responses ?? {}).map(([status, message]) => (
        <Part
          key={status}
          api={api}
          title={status === "default" ? "Otherwise" : `Answers ${status}`}
          message={message}
        />
      ))}
    </div>
  );
}

function RouteRow({ api, route }: { api: OpenApi; route: Route }) {
  const [open, setOpen] = useState(false);
  const scopes = route.security?.flatMap(({ token = [] }) => token) ?? [];
  return (
    <details class="fold" onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>
        <code>
          <b class={`method toned ${METHOD_TONES[route.method] ?? "warn"}`}>{route.method}</b> {route.path}
        </code>
        <small>{route.summary}</small>
        <span class="push">{needsToken(route) && <Badge>{scopes.join(" or ") || "token"}</Badge>}</span>
      </summary>
      {open && <RouteDetail api={api} route={route} />}
    </details>
  );
}

function Routes({ api }: { api: OpenApi }) {
  const [search] = useParam("q");
  const routes = routesOf(api).filter(({ method, path, summary, tags = [] }) =>
    matches(search, method, path, summary, ...tags),
  );
  if (routes.length === 0) return <Empty title="No route matches" />;
  return [...groupBy(routes, ({ tags }) => tags?.[0] ?? "Other")].map(([tag, members]) => (
    <Section key={tag} title={humanize(tag)}>
      <div class="card">
        {members.map((route) => (
          <RouteRow key={route.method + route.path} api={api} route={route} />
        ))}
      </div>
    </Section>
  ));
}

/** The document needs a sign-in only on a members-only instance. */
export function ReferencePage() {
  const { state } = access.value;
  const load = () => request("GET", DOCUMENT);
  const data = usePolling(
    `${DOCUMENT} ${state === "signed-in"}`,
    load,
    state !== "checking",
  ) as Data<object> as Data<OpenApi>;
  if (data.error?.status === 401) return <SignIn />;
  const source = (
    <a class="button" href={DOCUMENT}>
      openapi.json
    </a>
  );
  return (
    <OpsPage
      title="API"
      summary="Every route of this instance. One with a label needs a bearer token. Set an example's $VARIABLES, and run it."
      actions={source}
    >
      <div class="filters">
        <SearchFilter label="Search routes" />
      </div>
      <Loaded data={data}>{(api) => <Routes api={api} />}</Loaded>
    </OpsPage>
  );
}
