import type { Scene } from "../scene.ts";

export const resources: Scene = () => ({});
