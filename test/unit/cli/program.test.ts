import { expect, test } from "vitest";
import { commandFirst } from "../../../cli/program.ts";

const words = (line) => line.split(" ").filter(Boolean);

test.each([
  ["", "demo"],
  ["--port 0", "demo --port 0"],
  ["--data serve", "demo --data serve"],
  ["--data demo serve", "serve --data demo"],
  ["--data=demo serve", "serve --data=demo"],
  ["--name demo --dry-run deploy", "deploy --name demo --dry-run"],
  ["--token manifest rbac", "manifest --token rbac"],
  ["--token demo export import", "export --token demo import"],
  ["--port 0 sevre", "sevre --port 0"],
  ["--help serve", "serve --help"],
  ["--config prod.yaml --help", "--config prod.yaml --help"],
  ["deploy --dry-run=true --name=false", "deploy --dry-run --name=false"],
  ["init --force=false", "init"],
])("fleetlamp %s is read as: %s", (given, read) => expect(commandFirst(words(given))).toEqual(words(read)));

test.each(["--config prod.yaml", "--config=prod.yaml", "--port 0 --kubeconfig demo"])(
  "fleetlamp %s names a real fleet, so it does not run the demo",
  (given) => expect(() => commandFirst(words(given))).toThrow(`needs a command, as in "fleetlamp serve ${given}"`),
);
