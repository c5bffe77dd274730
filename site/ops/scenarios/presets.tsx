import { useRef, useState } from "preact/hooks";
import { messageOf } from "../../../shared/lib/errors.ts";
import { decodeText } from "../../../shared/lib/yaml.ts";
import { Field } from "../kit/form.tsx";
import { request } from "../kit/request.ts";
import { Callout } from "../kit/states.tsx";
import { useList } from "../kit/use-data.ts";

const LARGEST_CHART = 2 * 1024 * 1024;

/** A name is left bare where YAML allows it. */
const scalar = (text: string) => (/^(?!null$)\w[\w./-]*$/i.test(text) ? text : JSON.stringify(text));

const scenarioOf = (clusters: string | undefined, step: string) =>
  `${clusters ? `clusters: ${clusters}\n` : ""}steps:\n  - ${step}\n`;

/** Each preset writes a whole scenario about one cluster, which its reader can then edit. */
export function Presets({ disabled, onChoose }: { disabled: boolean; onChoose: (scenario: string) => void }) {
  const clusters = useList("/api/clusters").value?.items.filter(({ source }) => source === "direct") ?? [];
  const [chosen, setChosen] = useState<string>();
  const [problem, setProblem] = useState<string>();
  const fileInput = useRef<HTMLInputElement>(null);
  const cluster = clusters.find(({ name }) => name === chosen) ?? clusters[0];
  if (!cluster) return null;
  const name = scalar(cluster.name);

  async function choose(write: () => string | Promise<string>) {
    setProblem(undefined);
    try {
      onChoose(await write());
    } catch (error) {
      setProblem(messageOf(error));
    }
  }

  const loseZone = async () => {
    const { zones } = await request("GET", "/api/clusters/{cluster}/capacity/resilience", { cluster: cluster.name });
    const [zone, ...others] = zones.map(({ name }) => scalar(name));
    if (!zone) throw new Error(`No node of ${cluster.name} has a zone label.`);
    return scenarioOf(`[${name}]`, `lose: { zone: ${zone} }${others.length > 0 ? ` # or ${others.join(", ")}` : ""}`);
  };

  // Production traffic does not fail over to staging, though staging runs the same applications.
  const environment = cluster.labels?.env && `{ env: ${scalar(cluster.labels.env)} }`;

  async function addChart(file: File) {
    if (file.size > LARGEST_CHART) throw new Error(`${file.name} is larger than 2 MiB. Send only the workloads.`);
    const lines = decodeText(new Uint8Array(await file.arrayBuffer())).split(/\r\n?|\n/);
    return scenarioOf(`[${name}]`, `add:\n      manifest: |\n${lines.map((line) => `        ${line}`).join("\n")}`);
  }

  const presets = {
    "Three times the load": () => choose(() => scenarioOf(`[${name}]`, "scale: { factor: 3 }")),
    "Lose a zone": () => choose(loseZone),
    "Lose the cluster": () => choose(() => scenarioOf(environment, `lose: { cluster: ${name} }`)),
    "Add a rendered chart…": () => fileInput.current?.click(),
  };
  return (
    <div class="stack">
      <Field label="Presets for">
        <select value={cluster.name} onChange={(event) => setChosen(event.currentTarget.value)}>
          {clusters.map(({ name }) => (
            <option key={name}>{name}</option>
          ))}
        </select>
      </Field>
      <div class="presets">
        {Object.entries(presets).map(([title, onClick]) => (
          <button key={title} type="button" class="button" disabled={disabled} onClick={onClick}>
            {title}
          </button>
        ))}
      </div>
      <input
        ref={fileInput}
        type="file"
        hidden
        onChange={({ currentTarget: input }) => {
          const file = input.files?.[0];
          // Emptied, so that the same file can be chosen again after it is mended.
          input.value = "";
          if (file) choose(() => addChart(file));
        }}
      />
      {problem && <Callout tone="bad">{problem}</Callout>}
    </div>
  );
}
