import { stringify } from "yaml";

/** Stands for Fleetlamp's address in a manifest, until the config or --url gives one. */
export const EXAMPLE_URL = "https://status.example.com";

export const toYaml = (value: unknown): string => stringify(value, { lineWidth: 0, aliasDuplicateObjects: false });

/** The objects as one YAML file, with the notes as a comment at its top. */
export function document(notes: readonly string[], ...objects: object[]): string {
  const comment = notes.join("\n\n").replace(/^/gm, "# ").replace(/ +$/gm, "");
  return `${comment}\n${objects.map(toYaml).join("---\n")}`;
}
