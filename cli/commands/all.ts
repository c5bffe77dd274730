// Each is loaded when it is used: the Workers runtime and the Kubernetes client take a second to import.
export const subCommands = {
  demo: async () => (await import("./demo.ts")).demo,
  serve: async () => (await import("./serve.ts")).serve,
  init: async () => (await import("./init.ts")).init,
  doctor: async () => (await import("./doctor.ts")).doctor,
  manifest: async () => (await import("./manifest.ts")).manifest,
  deploy: async () => (await import("./deploy.ts")).deploy,
  export: async () => (await import("./backup.ts")).exportBackup,
  import: async () => (await import("./backup.ts")).importBackup,
  schema: async () => (await import("./schema.ts")).schema,
  "bundle-config": async () => (await import("./bundle-config.ts")).bundleConfig,
};
