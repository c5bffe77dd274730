import * as z from "zod";
import { Time } from "../lib/time.ts";
export const AuditEntry = z
  .object({ id: z.number(), at: Time, actor: z.string(), method: z.string(), path: z.string(), status: z.number() })
  .meta({ id: "AuditEntry" });
export type AuditEntry = z.infer<typeof AuditEntry>;
