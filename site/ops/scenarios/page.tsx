import type { ScenarioReport } from "../../../shared/planning/scenarios/model.ts";
import { Field, Form, type FormValues } from "../kit/form.tsx";
import { OpsPage, SignedIn } from "../kit/page.tsx";
import { request } from "../kit/request.ts";
import { Empty, Loading } from "../kit/states.tsx";
import { useLinkedQuestion } from "../parts/linked-question.tsx";
import { Presets } from "./presets.tsx";
import { ScenarioResults } from "./results.tsx";

const PLACEHOLDER = `clusters: { env: prod }
steps:
  - scale: { namespace: shop, factor: 3 }
  - lose: { zone: eu-west-1a }`;

function Scenarios() {
  const { answer: report, ask, submit, editorProps, linkNote } = useLinkedQuestion<ScenarioReport>();

  const tryIt = (fields: FormValues) => {
    // Untrimmed: its indentation matters, and an error's line number should be the editor's.
    const [scenario = ""] = fields.all("scenario");
    return submit({ scenario }, () => request("POST", "/api/capacity/scenarios", { body: scenario }));
  };

  const summary = typeof report === "object" ? report.summary : "Is there room for more load, a new chart or a loss?";
  return (
    <OpsPage title="Scenarios" summary={<span role="status">{summary}</span>}>
      <div class="fitting">
        <div class="card padded stack">
          <Presets disabled={report === "asking"} onChoose={(scenario) => ask({ scenario })} />
          <Form submit="Try it" readOnly onSubmit={tryIt}>
            <Field
              label="Scenario"
              hint="Steps that scale, add and lose, tried together. Nothing is applied. The page's address keeps it, so leave secrets out."
            >
              <textarea {...editorProps} name="scenario" rows={12} placeholder={PLACEHOLDER} />
            </Field>
            {linkNote}
          </Form>
        </div>
        {report === "asking" && <Loading />}
        {typeof report === "object" && <ScenarioResults report={report} />}
        {report === undefined && (
          <Empty title="Start from a preset, or write the steps">
            The answer gives the shortfall, the workloads that stop at a cap, and the nodes that would close the gap.
          </Empty>
        )}
      </div>
    </OpsPage>
  );
}

export const ScenariosPage = () => (
  <SignedIn>
    <Scenarios />
  </SignedIn>
);
