import * as z from "zod";
import { Time } from "../lib/time.ts";
export const AuditEntry = z
  .object({ id: z.number(), at: Time, actor: z.string(), method: z.string(), path: z.string(), status: z.number() })
  .meta({ id: "AuditEntry" });
export type AuditEntry = z.infer<typeof AuditEntry>;
export const Session = z.object({ name: z.string(), scopes: z.array(z.string()) }).meta({ id: "Session" });
export type Session = z.infer<typeof Session>;
