import { sumBy } from "../../../../shared/lib/collections.ts";
import { plural } from "../../../../shared/lib/text.ts";
import type { GatewayDetail } from "../../../../shared/resources/gateway/gateway.ts";
import type { HttpRouteDetail } from "../../../../shared/resources/gateway/http-route.ts";
import { Section } from "../../kit/page.tsx";
import { type Column, Table } from "../../kit/table.tsx";
import { formatPercent } from "../../parts/amounts.ts";
import { fullName, ResourceCell } from "../../parts/links.tsx";
import { dotted, spaced } from "../../parts/words.ts";
import { HealthBadge } from "../health.tsx";
import type { KindView } from "./view.ts";

const routeColumns = (cluster: string): Column<GatewayDetail["routes"][number]>[] => [
  { title: "Route", cell: ({ ref }) => <ResourceCell cluster={cluster} to={ref} /> },
  { title: "Hosts", width: "40%", cell: ({ hostnames }) => hostnames.join(", ") || "Any" },
  { title: "Health", width: "16%", cell: HealthBadge },
];

export const gatewayView: KindView<GatewayDetail> = {
  Summary: ({ detail: { listeners, addresses, className } }) => (
    <div class="lines">
      {listeners.map(({ name, protocol, port, hostname = "*", attachedRoutes }) => (
        <p key={name}>
          {protocol} <code>{`${hostname}:${port}`}</code>{" "}
          {attachedRoutes !== undefined && <small>{plural(attachedRoutes, "route")}</small>}
        </p>
      ))}
      <small>
        {dotted(className && `Class ${className}`, addresses.map(({ value }) => value).join(", ") || "no address yet")}
      </small>
    </div>
  ),
  More: ({ cluster, detail: { routes } }) =>
    routes.length === 0 ? null : (
      <Section title="Routes">
        <Table label="Routes" columns={routeColumns(cluster)} rows={routes} rowKey={({ ref }) => fullName(ref)} />
      </Section>
    ),
};

function Rule({ matches = [], backendRefs = [], filters = [] }: HttpRouteDetail["rules"][number]) {
  const conditions = matches.map(({ method, path, headers = [], queryParams = [] }) =>
    [method, path?.value ?? "/", ...[...headers, ...queryParams].map(({ name }) => `[${name}]`)]
      .filter(Boolean)
      .join(" "),
  );
  const total = sumBy(backendRefs, ({ weight = 1 }) => weight);
  const backends = backendRefs.map(({ name, port, weight = 1 }) => {
    const share = backendRefs.length > 1 || total === 0 ? ` (${formatPercent((100 * weight) / (total || 1))})` : "";
    return `${name}${port ? `:${port}` : ""}${share}`;
  });
  return (
    <p>
      <code>{conditions.join(", ") || "/"}</code> →{" "}
      {backends.join(", ") || filters.map(({ type = "" }) => spaced(type)).join(", ") || "no backend"}
    </p>
  );
}

const acceptance = (accepted?: boolean) =>
  accepted === undefined ? "awaits" : accepted ? "accepted by" : "refused by";

export const httpRouteView: KindView<HttpRouteDetail> = {
  Summary: ({ detail: { hostnames, parents, rules } }) => (
    <div class="lines">
      {rules.map((rule, index) => (
        <Rule key={index} {...rule} />
      ))}
      <small>
        {dotted(
          hostnames.join(", ") || "Any host",
          ...parents.map(({ name, accepted }) => `${acceptance(accepted)} ${name}`),
        )}
      </small>
    </div>
  ),
};
