import { build } from "esbuild";

/** Every route of the Worker's own router, documented or not, so that tests pick up new ones by themselves. */
export async function workerRoutes() {
  const { outputFiles } = await build({
    entryPoints: ["functions/app.ts"],
    bundle: true,
    write: false,
    format: "esm",
    conditions: ["worker", "browser"],
    external: ["node:*"],
    plugins: [
      {
        name: "outside-workerd",
        setup(bundler) {
          bundler.onResolve({ filter: /^(cloudflare|fleetlamp):/ }, ({ path }) => ({ path, namespace: "absent" }));
          bundler.onLoad({ filter: /./, namespace: "absent" }, () => ({
            contents: "export default {}; export class RpcTarget {}; export class DurableObject {}",
          }));
        },
      },
    ],
  });
  const { app } = await import(
    `data:text/javascript;base64,${Buffer.from(outputFiles[0].contents).toString("base64")}`
  );
  const handlers = app.routes.filter(({ method, path }) => path !== "/*" || method === "GET");
  return [...new Map(handlers.map(({ method, path }) => [`${method} ${path}`, { method, path }])).values()];
}

/** A route's path with each parameter and wildcard filled in. */
export const fillPath = (path, value) => path.replace(/:\w+(\{[^}]*\})?\??|\*/g, encodeURIComponent(value));
