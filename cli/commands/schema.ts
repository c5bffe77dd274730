import { configJsonSchema } from "../../shared/config/json-schema.ts";
import { command } from "../command.ts";

export const schema = command({
  name: "schema",
  description: "Print the config's JSON Schema, for editors.",
  args: {},
  run: async () => console.log(JSON.stringify(configJsonSchema(), null, 2)),
});
