import { randomUUID } from "node:crypto";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { Option } from "@commander-js/extra-typings";
import { Impact, IncidentStatus, OperatorIncident } from "../../shared/incidents/model.ts";
import { humanize } from "../../shared/lib/text.ts";
import { SECOND } from "../../shared/lib/time.ts";
import { incidentUrl } from "../../shared/public/report.ts";
import { command } from "../command.ts";
import { UserError } from "../errors.ts";
import { callApi, type Instance, instanceAt, instanceCommand, listAll, UnavailableError } from "../instance.ts";
import { formatTable, withoutControls } from "../table.ts";

const TRIES = 3;
const OPEN_STATUSES = IncidentStatus.extract(["investigating", "identified", "monitoring"]).options;

export const incidentTable = (incidents: OperatorIncident[]): string =>
  formatTable([
    ["INCIDENT", "STATUS", "IMPACT", "BEGAN", "TITLE"],
    ...incidents.map(({ id, status, impact, startedAt, title, draft }) => [
      id,
      humanize(status),
      impact,
      `${startedAt.slice(0, 16).replace("T", " ")} UTC`,
      draft ? `${title} (draft)` : title,
    ]),
  ]);

const postingCommand = (name: string, description: string) =>
  instanceCommand(name, description)
    .requiredOption("-m, --message <text>", "What to tell people, in Markdown, or - for standard input.")
    .option("--no-notify", "Show it on the page, but send no message.");

const list = instanceCommand("list", "List the open incidents, drafts included.")
  .option("--all", "Resolved ones too.")
  .action(async (flags) => {
    const query = { open: flags.all ? undefined : "true" };
    const items = await listAll(instanceAt(flags, "read"), { path: "/api/ops/incidents", query }, OperatorIncident);
    if (flags.json) console.log(JSON.stringify({ items }, undefined, 2));
    else console.log(items.length > 0 ? incidentTable(items) : `There is no ${flags.all ? "" : "open "}incident.`);
  });

const open = postingCommand("open", "Post an incident.")
  .argument("<title>", "What customers notice, in a few words.")
  .addOption(new Option("--impact <impact>", "How bad it is.").choices(Impact.options).makeOptionMandatory())
  .option(
    "-c, --component <name>",
    "A component that it affects. Repeat it for more.",
    (name, names: string[] = []) => [...names, name],
  )
  .addOption(new Option("--status <status>", "How far the work is. (default: investigating)").choices(OPEN_STATUSES))
  .option("--draft", "Show it to operators only.")
  .action(async (title, flags) => {
    const { impact, component: components, status, draft, notify } = flags;
    const incident = { title, body: await bodyOf(flags.message), impact, components, status, draft, notify };
    await post(instanceAt(flags, "incidents"), "/api/incidents", incident, flags.json);
  });

const update = postingCommand("update", "Post an update to an incident.")
  .argument("<id>", 'As "fleetlamp incident list" shows it.')
  .addOption(new Option("--status <status>", "Its new status. (default: unchanged)").choices(IncidentStatus.options))
  .addOption(new Option("--internal", "A note that only operators see.").conflicts("status"))
  .action(async (id, flags) => {
    const instance = instanceAt(flags, "incidents");
    const { status, internal, notify } = flags;
    const body = await bodyOf(flags.message);
    // With the version, an incident that is resolved between this read and the post is not reopened by accident.
    const current =
      status || internal
        ? undefined
        : await callApi(instance, { path: `/api/ops${pathOf(id)}`, answer: OperatorIncident });
    const change = { body, status: status ?? current?.status, version: current?.version, internal, notify };
    await post(instance, `/api${pathOf(id)}/updates`, change, flags.json);
  });

const resolve = postingCommand("resolve", "Resolve an incident.")
  .argument("<id>", 'As "fleetlamp incident list" shows it.')
  .action(async (id, flags) => {
    const change = { body: await bodyOf(flags.message), status: "resolved", notify: flags.notify };
    await post(instanceAt(flags, "incidents"), `/api${pathOf(id)}/updates`, change, flags.json);
  });

export const incidentCommand = command("incident", "List, open, update and resolve incidents.")
  .addCommand(list)
  .addCommand(open)
  .addCommand(update)
  .addCommand(resolve);

const pathOf = (id: string) => `/incidents/${encodeURIComponent(id)}`;

const bodyOf = (message: string) => (message === "-" ? text(process.stdin) : message);

async function post(instance: Instance, path: string, body: object, asJson = false): Promise<void> {
  const incident = await postOnce(instance, path, body);
  if (asJson) return console.log(JSON.stringify(incident, undefined, 2));
  console.log(incidentTable([incident]));
  if (!incident.draft) console.log(`\n${withoutControls(incidentUrl(instance.url, incident.id))}`);
}

/** A post whose answer was lost is sent again with the same key, so that it is stored only once. */
async function postOnce(instance: Instance, path: string, body: object): Promise<OperatorIncident> {
  const headers = { "Idempotency-Key": randomUUID() };
  for (let tries = 1; ; tries++) {
    try {
      return await callApi(instance, { method: "POST", path, body, headers, answer: OperatorIncident });
    } catch (error) {
      if (!(error instanceof UnavailableError)) throw error;
      if (tries === TRIES)
        throw new UserError(`${error.message} Before you post again, see "fleetlamp incident list".`);
      await sleep(SECOND);
    }
  }
}
