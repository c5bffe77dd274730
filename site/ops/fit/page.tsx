import type { ClusterFit } from "../../../shared/planning/model.ts";
import { Check, Field, Form, type FormValues } from "../kit/form.tsx";
import { OpsPage, SignedIn } from "../kit/page.tsx";
import { request } from "../kit/request.ts";
import { Empty, Loading } from "../kit/states.tsx";
import { useLinkedQuestion } from "../parts/linked-question.tsx";
import { Results } from "./results.tsx";
import { fitsInWords } from "./words.ts";

const EXAMPLE = `apiVersion: apps/v1
kind: Deployment
metadata:
  name: indexer
spec:
  replicas: 6
  selector:
    matchLabels: { app: indexer }
  template:
    metadata:
      labels: { app: indexer }
    spec:
      containers:
        - name: indexer
          image: example.com/indexer:1
          resources:
            requests:
              cpu: 750m
              memory: 2Gi
`;

async function fitEverywhere(manifest: string, query: Record<string, string>, cursor?: string): Promise<ClusterFit[]> {
  const { items, page } = await request("POST", "/api/capacity/fit", { ...query, limit: 100, cursor, body: manifest });
  return page.nextCursor ? [...items, ...(await fitEverywhere(manifest, query, page.nextCursor))] : items;
}

function Fit() {
  const { answer: fits, ask, submit, editorProps, linkNote } = useLinkedQuestion<ClusterFit[]>();

  const findRoom = (fields: FormValues) => {
    // Untrimmed: its indentation matters, and an error's line number should be the editor's.
    const [manifest = ""] = fields.all("manifest");
    const query = { namespace: fields.text("namespace"), name: fields.text("name") };
    const newer = fields.checked("newer");
    return submit({ ...query, newer: newer ? "on" : "", manifest }, () =>
      fitEverywhere(manifest, newer ? { ...query, validate: "false" } : query),
    );
  };

  const summary = Array.isArray(fits) ? fitsInWords(fits) : "How many replicas of a workload would each cluster take?";
  return (
    <OpsPage title="Fit" summary={<span role="status">{summary}</span>}>
      <div class="fitting">
        <div class="card padded">
          <Form submit="Find room" readOnly onSubmit={findRoom}>
            <Field
              label="Manifest"
              hint="A pod or workload, in YAML or JSON. Nothing is applied. The page's address keeps it, so leave secrets out."
            >
              <textarea {...editorProps} name="manifest" rows={16} />
            </Field>
            <div class="field-row">
              <Field label="Namespace" hint="If it names none.">
                <input name="namespace" placeholder="default" autocapitalize="off" />
              </Field>
              <Field label="Workload's name" hint="If there are several.">
                <input name="name" autocapitalize="off" />
              </Field>
            </div>
            <Check label="Ignore fields that Fleetlamp's Kubernetes schema lacks" name="newer" />
            {linkNote}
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
            <button type="button" class="button" onClick={() => ask({ manifest: EXAMPLE })}>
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
