import { createRouter } from "../router.ts";

export const paralusRoutes = createRouter();
