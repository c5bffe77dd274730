import { RpcTarget } from "cloudflare:workers";
import { clusterAt } from "../../shared/config/aliases.ts";
import type { PageQuery } from "../../shared/lib/paging.ts";
import type { InventoryReader } from "../../shared/resources/answers/freshness.ts";
import { indexResources, listResources } from "../../shared/resources/answers/list.ts";
import type { ResourceQuery, TopologyQuery } from "../../shared/resources/answers/model.ts";
import { listNamespaces, showNamespace } from "../../shared/resources/answers/namespaces.ts";
import { topologyOf } from "../../shared/resources/answers/topology.ts";
import type { CollectorContext } from "./context.ts";

/** Answers about a cluster's objects, from the stored records and without asking the cluster. */
export class Resources extends RpcTarget {
  constructor(private readonly context: CollectorContext) {
    super();
  }

  list(query: ResourceQuery) {
    return listResources(query, this.reader());
  }

  index(query: ResourceQuery) {
    return indexResources(query, this.reader());
  }

  namespaces(query: PageQuery) {
    return listNamespaces(query, this.reader());
  }

  namespace(name: string) {
    return showNamespace(name, this.reader());
  }

  topology(query: TopologyQuery) {
    const { config, cluster } = this.context;
    return topologyOf(query, this.reader(), (to) => clusterAt(to, config.clusters, cluster.name) === cluster.name);
  }

  private reader(): InventoryReader {
    const { config } = this.context;
    const { inventory } = this.context.observed();
    return { inventory, now: Date.now(), staleAfter: config.staleAfter };
  }
}
