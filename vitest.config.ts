import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";

const seed = process.env.FLEETLAMP_TEST_SHUFFLE;

// Not for the unit suite, which runs the commands' own `fetch` calls in its process and must leave them as they ship.
const setupFiles = "test/support/no-keep-alive.ts";

const suite = (name: string, timeout: number, options = {}) => ({
  test: { name, include: [`test/${name}/**/*.test.{ts,tsx}`], testTimeout: timeout, hookTimeout: timeout, ...options },
  esbuild: { jsx: "automatic" as const, jsxImportSource: "preact" },
});

export default defineConfig({
  test: {
    // Worker tests mostly wait for the next refresh, so even two cores have room for several.
    maxWorkers: Math.max(6, availableParallelism() - 1),
    silent: "passed-only",
    // A number here shuffles files and tests in an order that the same number repeats.
    sequence: { shuffle: Boolean(seed), seed: Number(seed ?? 0) },
    projects: [
      suite("unit", 60_000, { isolate: false }),
      suite("worker", 120_000, { isolate: false, setupFiles }),
      // Each file fills a Worker to its limits, or starts a control plane or a browser. Two at once starve a small machine.
      suite("limits", 120_000, { fileParallelism: false, setupFiles }),
      suite("cluster", 600_000, { fileParallelism: false, setupFiles }),
      suite("browser", 180_000, { fileParallelism: false, setupFiles }),
    ],
  },
});
