import { RpcTarget } from "cloudflare:workers";
import { type AttentionList, type AttentionQuery, attentionOrder } from "../../../shared/attention/model.ts";
import { paginate } from "../../../shared/lib/paging.ts";
import { attentionMetrics } from "../../../shared/metrics/attention.ts";
import type { Evaluator } from "../evaluator.ts";
import type { StatusService } from "../status/status.ts";

/** What operators should look at. The Journal's step makes the list, and this only reads it. */
export class AttentionService extends RpcTarget {
  constructor(
    private readonly evaluator: Evaluator,
    private readonly status: StatusService,
  ) {
    super();
  }

  gauges(): string {
    const clusters = this.status.clusters().map(({ name }) => name);
    return attentionMetrics(clusters, this.evaluator.current(Date.now()).attention);
  }

  list(query: AttentionQuery): AttentionList {
    const { cluster, code, severity } = query;
    // A mistyped name must not read as a cluster with nothing wrong.
    if (cluster !== undefined) this.status.cluster(cluster);
    const { items, unchecked } = this.evaluator.current(Date.now()).attention;
    const inCluster = (each: { cluster: string }) => each.cluster === (cluster ?? each.cluster);
    const matching = items.filter(
      (item) => inCluster(item) && item.code === (code ?? item.code) && item.severity === (severity ?? item.severity),
    );
    return {
      ...paginate(matching, query, attentionOrder),
      total: matching.length,
      unchecked: unchecked.filter((each) => inCluster(each) && (!code || each.codes.includes(code))),
    };
  }
}
