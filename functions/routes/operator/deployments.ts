import { createRouter } from "../router.ts";

export const deploymentRoutes = createRouter();
