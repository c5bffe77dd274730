import * as z from "zod";
import { Scope } from "../config/sections/access.ts";

/** Who is calling. Routes, sessions and the audit list know a caller only as this, never by how they proved it. */
export const Principal = z.object({ name: z.string(), scopes: z.array(Scope) }).meta({ id: "Session" });
export type Principal = z.infer<typeof Principal>;

/** `admin` includes every scope, and every scope includes `status`. */
export const hasScope = ({ scopes }: Pick<Principal, "scopes">, scope: Scope): boolean =>
  scopes.some((held) => held === scope || held === "admin" || scope === "status");
