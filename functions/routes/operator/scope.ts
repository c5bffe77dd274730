import type { Scope } from "../../../shared/config/schema.ts";
import { requireScope } from "../../access/guard.ts";

/** Spread into a route, it both enforces the scope and documents it. */
export const needs = (scope: Scope) => ({ middleware: requireScope(scope), security: [{ token: [scope] }] });
