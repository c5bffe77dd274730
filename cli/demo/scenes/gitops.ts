import type { Scene } from "../scene.ts";

export const gitops: Scene = () => ({});
