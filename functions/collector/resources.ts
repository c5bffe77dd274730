import { RpcTarget } from "cloudflare:workers";
import type { CollectorContext } from "./context.ts";

export class Resources extends RpcTarget {
  constructor(readonly context: CollectorContext) {
    super();
  }
}
