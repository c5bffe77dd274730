import type { Context } from "hono";
import { parseAccept } from "hono/utils/accept";
import { firstOffered, type Language } from "../../../shared/languages/languages.ts";
import { translatorFor } from "../../../shared/languages/translator.ts";
import type { PublicModel } from "../../../shared/public/model.ts";
import type { PublicView } from "../../../shared/public/report.ts";
import { viewIn } from "../../../shared/public/translation.ts";
import { configOf } from "../../env.ts";
import type { AppEnv } from "../router.ts";

/** What `?lang=` names, if the config offers it. */
export const askedLanguage = (c: Context<AppEnv>): Language | undefined =>
  firstOffered([c.req.query("lang") ?? ""], configOf(c.env).languages);

/** A page's language: `?lang=`, else the best match for Accept-Language, else the config's first. */
export function readerLanguage(c: Context<AppEnv>): Language {
  const { languages } = configOf(c.env);
  const accepted = parseAccept(c.req.header("Accept-Language") ?? "").flatMap(({ type, q }) => (q > 0 ? type : []));
  return askedLanguage(c) ?? firstOffered(accepted, languages) ?? languages[0] ?? "en";
}

/** The view in a language, with the config's own wording, for the address of this request. */
export function viewFor(
  c: Context<AppEnv>,
  { model, view }: { model: PublicModel; view: PublicView },
  language = readerLanguage(c),
): PublicView {
  const t = translatorFor(language, configOf(c.env).translations);
  return { ...viewIn(t, view, model.automatic), search: new URL(c.req.url).search };
}
