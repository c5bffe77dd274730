const ISO_TIME = /\d{4}-\d\d-\d\dT\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:Z|[+-]\d\d:\d\d)/g;
/** The API starts each complaint with the field's path, as in `metadata.name: ` or `components[0]: `. */
const FIELD_PATH = /(^|; )(?:[\w[\]]+\.)*(\w+)(?:\[\d+\])?: /g;

interface Reader {
  /** The label of the form's field with this name, if it has one. */
  labelOf(name: string): string | undefined;
  formatTime(at: string): string;
}

/** Rewrites an API's refusal for the person at a form: fields go by their labels, and times are on their clock. */
export function rewordRefusal(message: string, { labelOf, formatTime }: Reader): { text: string; fields: string[] } {
  const fields: string[] = [];
  const text = message
    .replace(FIELD_PATH, (path, separator: string, name: string) => {
      const label = labelOf(name);
      if (!label) return path;
      fields.push(name);
      return `${separator}${label}: `;
    })
    .replace(ISO_TIME, (at) => (Number.isNaN(Date.parse(at)) ? at : formatTime(at)))
    .replaceAll(".; ", ". ");
  return { text, fields };
}
