import * as z from "zod";
import { Time } from "../lib/time.ts";
import { Principal } from "./principal.ts";

export const OpenSession = z
  .object({
    id: z.string().describe("Names the session. It cannot be used to sign in."),
    name: z.string().describe("The person's address, or the token's name."),
    kind: z.enum(["person", "token"]),
    scopes: Principal.shape.scopes.describe("Under the present config. Empty once its role or token is gone."),
    startedAt: Time,
    expiresAt: Time,
    current: z.boolean().describe("Whether this request came from it."),
  })
  .meta({ id: "OpenSession" });
export type OpenSession = z.infer<typeof OpenSession>;
