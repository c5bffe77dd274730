import { open } from "node:fs/promises";
import { configFaults, wording } from "../../shared/config/faults.ts";
import { SecureBaseUrl } from "../../shared/config/values.ts";
import { download, downloadTo, type Instance, restore } from "../backup.ts";
import { command, FLAGS, originOf } from "../command.ts";
import { environment } from "../config-file.ts";
import { codeOf, UserError } from "../errors.ts";

const instanceCommand = (name: string, description: string) =>
  command(name, description)
    .option("--url <url>", "Where Fleetlamp is. (default: this machine, at --host and --port)")
    .addOption(FLAGS.host("The address that it listens on."))
    .addOption(FLAGS.port("The port that it listens on."))
    .option("--token <token>", "An admin token. (default: FLEETLAMP_ADMIN_TOKEN, which other users cannot see)");

export const exportBackup = instanceCommand("export", "Back up a running instance's journal.")
  .argument("[file]", "Where to save it. (default: standard output)")
  .action(async (file = "-", flags) => {
    const instance = instanceAt(flags);
    const rows = file === "-" ? await download(instance, process.stdout) : await downloadTo(instance, file);
    console.error(`Exported ${rows} rows.`);
  });

export const importBackup = instanceCommand(
  "import",
  "Restore a backup into a running instance. Nothing is overwritten.",
)
  .argument("[file]", "The backup. (default: standard input)")
  .action(async (file = "-", flags) => {
    const instance = instanceAt(flags);
    const { imported, skipped } = await restore(instance, await openBackup(file));
    console.log(`Imported ${imported} rows. ${skipped} were there already.`);
  });

function instanceAt(flags: { url?: string; host: string; port: number; token?: string }): Instance {
  const local = originOf(flags.host, flags.port);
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
