/** Each language's name for itself, and the locale of its dates, numbers and plurals. */
export const LANGUAGES = {
  en: { name: "English", locale: "en-GB" },
  de: { name: "Deutsch", locale: "de" },
  fr: { name: "Français", locale: "fr" },
  es: { name: "Español", locale: "es" },
  pt: { name: "Português", locale: "pt-BR" },
  ja: { name: "日本語", locale: "ja" },
  zh: { name: "简体中文", locale: "zh-CN" },
};

export type Language = keyof typeof LANGUAGES;

export const LANGUAGE_CODES = Object.keys(LANGUAGES) as Language[];

/** The first of the wanted tags that is offered. A tag's region and case do not count, so `de-AT` finds `de`. */
export const firstOffered = (wanted: readonly string[], offered: readonly Language[]): Language | undefined =>
  wanted.flatMap((tag) => offered.filter((language) => language === tag.toLowerCase().split(/[-_]/)[0]))[0];
