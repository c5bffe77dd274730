import { useState } from "preact/hooks";
import { fieldsOf, type OpenApi, type SchemaField, typeOf } from "./openapi.ts";

/** Nested fields are drawn when opened, since a schema may contain itself. */
function FieldRow({ api, field: { name, required, schema } }: { api: OpenApi; field: SchemaField }) {
  const [open, setOpen] = useState(false);
  const nested = fieldsOf(api, schema);
  const line = (
    <>
      <code>
        <b>{name}</b>
        {required ? "" : "?"}
      </code>{" "}
      <code class="quiet">
        {typeOf(api, schema)}
        {schema.default !== undefined && ` = ${JSON.stringify(schema.default)}`}
      </code>{" "}
      {schema.description}
    </>
  );
  if (nested.length === 0) return <li>{line}</li>;
  return (
    <li>
      <details onToggle={(event) => setOpen(event.currentTarget.open)}>
        <summary>{line}</summary>
        {open && <FieldList api={api} fields={nested} />}
      </details>
    </li>
  );
}

export function FieldList({ api, fields }: { api: OpenApi; fields: SchemaField[] }) {
  if (fields.length === 0) return null;
  return (
    <ul class="schema">
      {fields.map((field) => (
        <FieldRow key={field.name} api={api} field={field} />
      ))}
    </ul>
  );
}
