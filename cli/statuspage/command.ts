import { SecureBaseUrl } from "../../shared/config/values.ts";
import { parseFlag } from "../command.ts";
import { environment } from "../config-file.ts";
import { UserError } from "../errors.ts";
import type { Instance } from "../instance.ts";
import { importStatuspage } from "./import.ts";
import { describeImport } from "./summary.ts";

interface StatuspageFlags {
  page?: string;
  source?: string;
  dryRun?: boolean;
  json?: boolean;
}

/** Progress goes to standard error, so that standard output holds only the summary. */
export async function runStatuspageImport(instance: Instance, flags: StatuspageFlags): Promise<void> {
  const page = flags.page?.trim();
  if (!page) throw new UserError("Give --page the id of the page. Statuspage's API info page shows it.");
  const key = environment("STATUSPAGE_API_KEY")?.trim();
  if (!key) throw new UserError("Set STATUSPAGE_API_KEY to a key from Statuspage's API info page.");
  if (!/^[!-~]+$/.test(key)) throw new UserError("STATUSPAGE_API_KEY must be the key alone, with no spaces.");
  const source = parseFlag("--source", SecureBaseUrl, flags.source ?? "https://api.statuspage.io");

  const access = { url: source.replace(/\/v1$/, ""), page, key, progress: console.error };
  const summary = await importStatuspage(access, instance, flags);
  console.log(flags.json ? JSON.stringify(summary) : describeImport(summary));
}
