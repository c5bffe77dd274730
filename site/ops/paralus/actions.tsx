import type { ParalusCluster } from "../../../shared/paralus/cluster.ts";
import { DialogButton } from "../kit/dialog.tsx";
import { Field, Form, type FormValues } from "../kit/form.tsx";
import { RequestError, request, withQuery } from "../kit/request.ts";
import { parseLabels } from "./labels.ts";

type Named = Pick<ParalusCluster, "project" | "name">;

const CLUSTER = "/api/paralus/projects/{project}/clusters/{name}";

export const paralusLink = ({ project, name }: Partial<Named>): string => withQuery("/ops/paralus", { project, name });

export function ImportCluster({ project }: { project: string }) {
  const submit = async (fields: FormValues) => {
    const metadata = {
      name: fields.text("name"),
      description: fields.text("description") || undefined,
      labels: parseLabels(fields.text("labels")),
    };
    const body = { metadata, spec: { clusterType: "imported" } };
    location.assign(paralusLink(await request("POST", "/api/paralus/projects/{project}/clusters", { project, body })));
  };
  return (
    <DialogButton label="Import a cluster" title={`Import a cluster into ${project}`} primary>
      {(close) => (
        <Form submit="Import" onSubmit={submit} close={close}>
          <Field label="Name" hint="Letters, digits and hyphens, starting with a letter.">
            <input name="name" maxLength={63} autocapitalize="off" autocomplete="off" required />
          </Field>
          <Field label="Description">
            <input name="description" maxLength={1000} />
          </Field>
          <Field label="Labels" hint="Like env=prod, region=eu.">
            <input name="labels" autocapitalize="off" />
          </Field>
        </Form>
      )}
    </DialogButton>
  );
}

/** Fetched rather than linked, so that a refusal is shown instead of saved as the manifest. */
async function download({ project, name }: Named) {
  const manifest = await request("GET", `${CLUSTER}/download`, { project, name });
  const href = URL.createObjectURL(new Blob([manifest], { type: "application/yaml" }));
  Object.assign(document.createElement("a"), { href, download: `${name}-agent.yaml` }).click();
  URL.revokeObjectURL(href);
}

export const DownloadManifest = ({ cluster }: { cluster: Named }) => (
  <Form submit="Download the manifest" readOnly onSubmit={() => download(cluster)} />
);

export function DeleteCluster({ cluster }: { cluster: Named }) {
  const { name, project } = cluster;
  const submit = async (fields: FormValues) => {
    if (fields.text("name") !== name)
      throw new RequestError(0, "unconfirmed", `That is not its name. Type ${name} to delete it.`);
    await request("DELETE", CLUSTER, { project, name });
    location.assign(paralusLink({ project }));
  };
  return (
    <DialogButton label="Delete" title={`Delete ${name} from Paralus`}>
      {(close) => (
        <Form submit="Delete this cluster" danger onSubmit={submit} close={close}>
          <p>
            Everyone who reaches it through Paralus loses that access. Its workloads keep running. This cannot be
            undone.
          </p>
          <Field label={`Type ${name} to confirm`}>
            <input name="name" autocapitalize="off" autocomplete="off" required />
          </Field>
        </Form>
      )}
    </DialogButton>
  );
}
