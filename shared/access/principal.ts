import * as z from "zod";
import { Scope } from "../config/schema.ts";

/** Who is calling. Routes, sessions and the audit list know a caller only as this, never by how they proved it. */
export const Principal = z.object({ name: z.string(), scopes: z.array(Scope) }).meta({ id: "Session" });
export type Principal = z.infer<typeof Principal>;

export const hasScope = ({ scopes }: Principal, scope: Scope): boolean =>
  scopes.includes(scope) || scopes.includes("admin");
