import { open } from "node:fs/promises";
import { configFaults, wording } from "../../shared/config/faults.ts";
import { SecureBaseUrl } from "../../shared/config/values.ts";
import { download, downloadTo, type Instance, restore } from "../backup.ts";
import { command, FLAGS, originOf, parsePort, textFlag } from "../command.ts";
import { environment } from "../config-file.ts";
import { codeOf, UserError } from "../errors.ts";

const INSTANCE_FLAGS = {
  url: textFlag("url", "Where Fleetlamp is. (Default: this machine, at --host and --port)"),
  host: { ...FLAGS.host, description: "The address that it listens on." },
  port: { ...FLAGS.port, description: "The port that it listens on." },
  token: textFlag("token", "An admin token. (Default: FLEETLAMP_ADMIN_TOKEN, which other users cannot see)"),
};

export const exportBackup = command({
  name: "export",
  description: "Back up a running instance's journal.",
  args: {
    file: { type: "positional", required: false, description: "Where to save it. (Default: standard output)" },
    ...INSTANCE_FLAGS,
  },
  async run({ file = "-", ...flags }) {
    const instance = instanceAt(flags);
    const rows = file === "-" ? await download(instance, process.stdout) : await downloadTo(instance, file);
    console.error(`Exported ${rows} rows.`);
  },
});

export const importBackup = command({
  name: "import",
  description: "Restore a backup into a running instance. Nothing is overwritten.",
  args: {
    file: { type: "positional", required: false, description: "The backup. (Default: standard input)" },
    ...INSTANCE_FLAGS,
  },
  async run({ file = "-", ...flags }) {
    const instance = instanceAt(flags);
    const { imported, skipped } = await restore(instance, await openBackup(file));
    console.log(`Imported ${imported} rows. ${skipped} were there already.`);
  },
});

function instanceAt(flags: { url?: string; host: string; port: string; token?: string }): Instance {
  const local = originOf(flags.host, parsePort(flags.port));
  const { data: url, error } = SecureBaseUrl.safeParse(flags.url ?? local, { error: wording });
  if (error) throw new UserError(`--url ${configFaults(error.issues)[0]?.message}`);
  const token = (flags.token ?? environment("FLEETLAMP_ADMIN_TOKEN"))?.trim();
  if (!token) throw new UserError("This needs a token with the admin scope. Set FLEETLAMP_ADMIN_TOKEN.");
  return { url, token };
}

async function openBackup(file: string) {
  if (file === "-") {
    if (process.stdin.isTTY) throw new UserError('Name the backup: "fleetlamp import FILE".');
    return process.stdin;
  }
  const handle = await open(file).catch((error) => {
    throw new UserError(`${file} cannot be read (${codeOf(error)}).`);
  });
  if ((await handle.stat()).isDirectory()) throw new UserError(`${file} is a folder, not a backup.`);
  return handle.createReadStream();
}
