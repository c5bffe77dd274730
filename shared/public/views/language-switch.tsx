import { LANGUAGES, type Language } from "../../languages/languages.ts";
import { useView } from "./view.tsx";

/** A menu of links to this same page, which needs no script. Each language is named in its own words. */
export function LanguageSwitch() {
  const { page, search, t } = useView();
  if (page.languages.length < 2) return null;

  const queryFor = (language: Language) => {
    const query = new URLSearchParams(search);
    // The script adds the reader's zone to its own requests. It does not belong in an address that may be shared.
    query.delete("zone");
    query.set("lang", language);
    return `?${query}`;
  };
  const { name } = LANGUAGES[t.language];
  return (
    <details class="languages">
      <summary aria-label={`${t("page.language")}: ${name}`}>{name}</summary>
      <ul class="card">
        {page.languages.map((language) => (
          <li key={language}>
            <a href={queryFor(language)} lang={language} hreflang={language} aria-current={language === t.language}>
              {LANGUAGES[language].name}
            </a>
          </li>
        ))}
      </ul>
    </details>
  );
}
