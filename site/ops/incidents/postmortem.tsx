import { useState } from "preact/hooks";
import { DialogButton } from "../kit/dialog.tsx";
import { Field, Form, type FormValues } from "../kit/form.tsx";
import { request } from "../kit/request.ts";
import { useScope } from "../kit/session.ts";
import { Loaded } from "../kit/states.tsx";
import { useData } from "../kit/use-data.ts";

interface Props {
  id: string;
  close: () => void;
}

function Editor({ id, close, draft }: Props & { draft: string }) {
  const [text, setText] = useState(draft);
  const mayPost = useScope("incidents");
  const save = async (fields: FormValues) => {
    if (!mayPost) return close();
    const body = { body: fields.text("body"), internal: true, notify: false };
    await request("POST", "/api/incidents/{id}/updates", { id, body });
  };
  return (
    <Form
      submit={mayPost ? "Save as a note" : "Close"}
      close={mayPost ? close : undefined}
      readOnly={!mayPost}
      onSubmit={save}
    >
      <Field
        label="Draft"
        hint="It holds internal notes and cluster names. Take those out of anything that you publish."
      >
        <textarea name="body" rows={14} value={text} onInput={(event) => setText(event.currentTarget.value)} required />
      </Field>
      <a href={`data:text/markdown;charset=utf-8,${encodeURIComponent(text)}`} download={`postmortem-${id}.md`}>
        Download as Markdown
      </a>
    </Form>
  );
}

function Draft(props: Props) {
  const data = useData("/api/ops/incidents/{id}/postmortem", { id: props.id });
  return <Loaded data={data}>{(draft) => <Editor {...props} draft={draft} />}</Loaded>;
}

export const Postmortem = ({ id }: { id: string }) => (
  <DialogButton label="Postmortem draft">{(close) => <Draft id={id} close={close} />}</DialogButton>
);
