import { AttentionList, AttentionQuery } from "../../../shared/attention/model.ts";
import { journalOf } from "../../objects.ts";
import { createRouter, json } from "../router.ts";
import { needs } from "./scope.ts";

export const attentionRoutes = createRouter();

attentionRoutes.openapi(
  {
    ...needs("read"),
    method: "get",
    path: "/api/attention",
    tags: ["Clusters"],
    summary: "List what needs attention",
    request: { query: AttentionQuery },
    responses: { 200: json(AttentionList, "Worst first.") },
  },
  async (c) => c.json(await journalOf(c.env).attention.list(c.req.valid("query"))),
);
