import { configJsonSchema } from "../../shared/config/json-schema.ts";
import { command } from "../command.ts";

export const schema = command("schema", "Print the config's JSON Schema, for editors.").action(() =>
  console.log(JSON.stringify(configJsonSchema(), null, 2)),
);
