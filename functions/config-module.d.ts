/** fleetlamp.yaml as a module beside the bundle, with its placeholders intact. */
declare module "fleetlamp:config" {
  const config: unknown;
  export default config;
}
