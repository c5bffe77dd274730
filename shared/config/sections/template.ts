import * as z from "zod";
import { section, text } from "../values.ts";

export const TemplateSection = section({
  name: text().describe("What operators choose it by."),
  body: text(10_000).describe("The message, in Markdown. Operators can change it before they post."),
  status: z
    .enum(["investigating", "identified", "monitoring", "resolved", "postmortem"])
    .optional()
    .describe("The status that it selects for an update."),
  title: text().optional().describe("The title that it gives a new incident."),
  impact: z
    .enum(["none", "minor", "major", "critical"])
    .optional()
    .describe("The impact that it selects for a new incident."),
});
