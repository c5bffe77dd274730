import { useEffect, useRef, useState } from "preact/hooks";
import type { ClusterFit } from "../../../shared/planning/model.ts";
import { Field, Form, type FormValues } from "../kit/form.tsx";
import { OpsPage, SignedIn } from "../kit/page.tsx";
import { request, withQuery } from "../kit/request.ts";
import { Empty, Loading } from "../kit/states.tsx";
import { Results } from "./results.tsx";
import { fitsInWords } from "./words.ts";

const EXAMPLE = `apiVersion: apps/v1
kind: Deployment
metadata:
  name: indexer
spec:
  replicas: 6
  template:
    spec:
      containers:
        - name: indexer
          image: example.com/indexer:1
          resources:
            requests:
              cpu: 750m
              memory: 2Gi
`;

/** Chat tools and browsers cut off addresses that are much longer. */
const LONGEST_LINK = 32_000;

/** The question lives after the #, which no server or proxy sees. */
const linked = () => new URLSearchParams(location.hash.slice(1));

function link(question: Record<string, string>) {
  const fragment = withQuery("", question).replace("?", "#");
  history.replaceState(null, "", location.pathname + (fragment.length <= LONGEST_LINK ? fragment : ""));
}

async function fitEverywhere(manifest: string, query: Record<string, string>, cursor?: string): Promise<ClusterFit[]> {
  const { items, page } = await request("POST", "/api/capacity/fit", { ...query, limit: 100, cursor, body: manifest });
  return page.nextCursor ? [...items, ...(await fitEverywhere(manifest, query, page.nextCursor))] : items;
}

function Fit() {
  const [fits, setFits] = useState<ClusterFit[] | "asking">();
  const editor = useRef<HTMLTextAreaElement>(null);

  /** Fills in the form and submits it, so that a refusal shows where it would for a person. */
  const ask = (question: URLSearchParams) => {
    const form = editor.current?.form;
    if (!form || !question.has("manifest")) return;
    for (const field of form.querySelectorAll<HTMLInputElement>("[name]")) field.value = question.get(field.name) ?? "";
    form.requestSubmit();
  };
  useEffect(() => {
    const follow = () => ask(linked());
    follow();
    addEventListener("hashchange", follow);
    return () => removeEventListener("hashchange", follow);
  }, []);

  const submit = async (fields: FormValues) => {
    // Untrimmed: its indentation matters, and an error's line number should be the editor's.
    const [manifest = ""] = fields.all("manifest");
    const query = { namespace: fields.text("namespace"), name: fields.text("name") };
    link({ ...query, manifest });
    setFits("asking");
    try {
      setFits(await fitEverywhere(manifest, query));
    } catch (error) {
      setFits(undefined);
      throw error;
    }
  };

  const summary = Array.isArray(fits) ? fitsInWords(fits) : "How many replicas of a workload would each cluster take?";
  return (
    <OpsPage title="Fit" summary={<span role="status">{summary}</span>}>
      <div class="fitting">
        <div class="card padded">
          <Form submit="Find room" onSubmit={submit}>
            <Field
              label="Manifest"
              hint="A pod or workload, in YAML or JSON. Nothing is applied. The page's address keeps it, so leave secrets out."
            >
              <textarea
                ref={editor}
                name="manifest"
                class="code"
                rows={16}
                wrap="off"
                spellcheck={false}
                autocapitalize="off"
                required
              />
            </Field>
            <div class="field-row">
              <Field label="Namespace" hint="If it names none.">
                <input name="namespace" placeholder="default" autocapitalize="off" />
              </Field>
              <Field label="Workload's name" hint="If there are several.">
                <input name="name" autocapitalize="off" />
              </Field>
            </div>
          </Form>
        </div>
        {fits === "asking" && <Loading />}
        {Array.isArray(fits) && <Results fits={fits} />}
        {fits === undefined && (
          <Empty title="Paste a manifest">
            <p>
              Requests, selectors, affinity, taints, host ports and spread are checked against every node of every
              cluster.
            </p>
            <button type="button" class="button" onClick={() => ask(new URLSearchParams({ manifest: EXAMPLE }))}>
              Try an example
            </button>
          </Empty>
        )}
      </div>
    </OpsPage>
  );
}

export const FitPage = () => (
  <SignedIn>
    <Fit />
  </SignedIn>
);
