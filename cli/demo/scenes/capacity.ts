import type { Scene } from "../scene.ts";

export const capacity: Scene = () => ({});
