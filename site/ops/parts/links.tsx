import type { ComponentChildren } from "preact";
import type { SubjectRef } from "../../../shared/capacity/model/common.ts";
import { withQuery } from "../kit/request.ts";

type Query = Parameters<typeof withQuery>[1];

export const capacityLink = (name: string, query?: Query): string => withQuery("/ops/cluster", { name, ...query });

export const resourcesLink = (cluster: string, query?: Query): string =>
  withQuery("/ops/resources", { cluster, ...query });

export const resourceLink = (cluster: string, { group, kind, namespace, name }: SubjectRef): string =>
  resourcesLink(cluster, { group, kind, namespace, name });

export const fullName = ({ namespace, name }: SubjectRef): string => (namespace ? `${namespace}/${name}` : name);

interface ResourceLinkProps {
  cluster: string;
  to: SubjectRef;
  children?: ComponentChildren;
}

export const ResourceLink = ({ cluster, to, children = fullName(to) }: ResourceLinkProps) => (
  <a class="name" href={resourceLink(cluster, to)}>
    {children}
  </a>
);

/** The first cell of a row about one object. */
export const ResourceCell = ({ cluster, to }: ResourceLinkProps) => (
  <>
    <ResourceLink cluster={cluster} to={to}>
      {to.name}
    </ResourceLink>
    <small>{to.namespace ? `${to.kind} in ${to.namespace}` : to.kind}</small>
  </>
);
