import { type ComponentChildren, createContext } from "preact";
import { useContext } from "preact/hooks";
import type { SubjectRef } from "../../../shared/capacity/model/common.ts";
import type { ClusterSummary } from "../../../shared/status/model.ts";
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

/** The kinds that are read in the page's cluster, once they are known. */
export const ReadKinds = createContext<ClusterSummary["coverage"] | undefined>(undefined);

/** An owner can be of any kind, and only the kinds that are read have a page. */
export function ResourceLink({ cluster, to, children = fullName(to) }: ResourceLinkProps) {
  const kinds = useContext(ReadKinds);
  const hasPage = !kinds || kinds.some(({ group, kind }) => kind === to.kind && group === (to.group ?? ""));
  return hasPage ? (
    <a class="name" href={resourceLink(cluster, to)}>
      {children}
    </a>
  ) : (
    <b title={`${to.kind} is not a kind that is read. Add it under "resources" in the config to give it a page.`}>
      {children}
    </b>
  );
}

/** The first cell of a row about one object. */
export const ResourceCell = ({ cluster, to }: ResourceLinkProps) => (
  <>
    <ResourceLink cluster={cluster} to={to}>
      {to.name}
    </ResourceLink>
    <small>{to.namespace ? `${to.kind} in ${to.namespace}` : to.kind}</small>
  </>
);
