import type { Ceilings } from "../groups/ceilings.ts";

export const isAutoscaled = ({ groups, unsized }: Ceilings): boolean =>
  unsized.length > 0 || groups.some(({ growth }) => growth !== "fixed");
