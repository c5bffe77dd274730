import type { ComponentChildren } from "preact";
import { renderToString } from "preact-render-to-string";
import type { Translator } from "../languages/translator.ts";
import { digest } from "../lib/hash.ts";
import { markdownToText, renderMarkdown } from "../lib/markdown.ts";
import { type Branding, pathIn } from "../public/report.ts";
import { TONE_COLOURS } from "../public/views/parts/tone.ts";
import { type SUBSCRIPTION_PATHS, subscriptionLink } from "./links.ts";
import type { MailContent } from "./mailings.ts";
import { describeUpdate } from "./wording.ts";

/** One message, in nodemailer's terms. */
export interface Email {
  to: string;
  subject: string;
  text: string;
  html: string;
  messageId: string;
  inReplyTo?: string;
  references?: string;
  headers: Record<string, string | { prepared: true; value: string }>;
}

export type EmailSite = Branding & { url: string };

/** RFC 3834: an out-of-office notice should not answer it. */
const AUTOMATIC = { "Auto-Submitted": "auto-generated" };

const linkIn = ({ languages }: EmailSite, t: Translator, url: string) =>
  languages.length > 1 ? pathIn(t.language, url) : url;

const tokenLink = (site: EmailSite, t: Translator, page: keyof typeof SUBSCRIPTION_PATHS, token: string) =>
  linkIn(site, t, subscriptionLink(site.url, page, token));

const oneLine = (text: string) => text.replace(/[\s\p{Cc}]+/gu, " ");

/** It holds nothing that the form's user typed, so the form cannot be used to send words to a stranger. */
export function confirmationEmail(site: EmailSite, t: Translator, to: string, token: string): Email {
  const link = tokenLink(site, t, "confirm", token);
  const subject = t("email.confirm.subject", { title: site.title });
  const [text, ignore] = [t("email.confirm.text", { title: site.title }), t("email.confirm.ignore")];
  const card = (
    <>
      <h1 style={STYLES.heading}>{t("subscription.confirm")}</h1>
      <p>{text}</p>
      <Button site={site} href={link} label={t("subscription.confirm.button")} />
    </>
  );
  return {
    to,
    subject: oneLine(subject),
    text: `${text}\n\n${link}\n\n${ignore}\n`,
    html: htmlDocument(site, t, { subject, card: renderToString(card), footer: ignore }),
    messageId: `<${digest(token, 32)}@${new URL(site.url).hostname}>`,
    headers: AUTOMATIC,
  };
}

/** Renders a mailing once, and returns what addresses it to each subscriber. */
export function updateEmails(
  site: EmailSite,
  t: Translator,
  mailing: { id: string; thread: string; first: number },
  content: MailContent,
) {
  const { label, title, tone, facts, path } = describeUpdate(content, t, site.timeZone);
  const { body = "" } = content;
  const link = linkIn(site, t, site.url + path);
  // RFC 5256 ignores a leading [tag] when it compares subjects, so the status does not break the thread.
  const subject = oneLine(`[${label}] ${title}`);
  const text = [
    `${title}\n${label}`,
    markdownToText(body),
    facts.map(([name, value]) => `${name}: ${value}`).join("\n"),
    `${t("email.view")}: ${link}`,
  ]
    .filter(Boolean)
    .join("\n\n");
  const card = renderToString(
    <>
      <p style={STYLES.label}>
        <span style={{ color: `#${TONE_COLOURS[tone]}` }}>●</span> {label}
      </p>
      <h1 style={STYLES.heading}>{title}</h1>
      <div dangerouslySetInnerHTML={{ __html: renderMarkdown(body) }} />
      <table style={STYLES.facts}>
        {facts.map(([name, value]) => (
          <tr key={name}>
            <th style={STYLES.fact}>{name}</th>
            <td>{value}</td>
          </tr>
        ))}
      </table>
      <Button site={site} href={link} label={t("email.view")} />
    </>,
  );
  const why = t("email.why", { title: site.title });
  const [change, leave] = [t("subscription.manage"), t("subscription.leave.button")];
  const { hostname } = new URL(site.url);
  const [thread, own] = [digest(mailing.thread), digest(mailing.id)];

  return ({ id, email, token }: { id: string; email: string; token: string }): Email => {
    const [manage, unsubscribe] = [tokenLink(site, t, "manage", token), tokenLink(site, t, "unsubscribe", token)];
    // Ids are derived, so a message that is sent twice has one id, and mail programs show it once.
    const root = `<${thread}.${id}@${hostname}>`;
    const footer = (
      <>
        {why}
        <br />
        <a href={manage} style={STYLES.quiet}>
          {change}
        </a>
        {" · "}
        <a href={unsubscribe} style={STYLES.quiet}>
          {leave}
        </a>
      </>
    );
    return {
      to: email,
      subject,
      text: `${text}\n\n-- \n${why}\n${change}: ${manage}\n${leave}: ${unsubscribe}\n`,
      html: htmlDocument(site, t, { subject, card, footer }),
      ...(mailing.first
        ? { messageId: root }
        : { messageId: `<${own}.${id}@${hostname}>`, inReplyTo: root, references: root }),
      headers: {
        ...AUTOMATIC,
        // "prepared" keeps it on one line, since some providers do not read a folded one.
        "List-Unsubscribe": { prepared: true, value: `<${new URL(unsubscribe).href}>` },
        "List-Unsubscribe-Post": "List-Unsubscribe=One-Click",
      },
    };
  };
}

// Mail programs drop style sheets, so every style is inline.
const STYLES = {
  body: "margin:0;padding:24px 12px;background:#f8f8f7;color:#17191e;font:15px/1.5 system-ui,Arial,sans-serif",
  column: "max-width:560px;margin:0 auto",
  brand: "margin:0 0 16px;font-size:17px;font-weight:600",
  card: "padding:24px;border:1px solid #e5e5e3;border-radius:12px;background:#fff",
  label: "margin:0 0 4px;font-size:13px;font-weight:600",
  heading: "margin:0 0 12px;font-size:21px;line-height:1.25",
  facts: "margin:16px 0;border-collapse:collapse;font-size:14px",
  fact: "padding:2px 16px 2px 0;color:#5b616c;font-weight:400;text-align:left;vertical-align:top",
  button: "display:inline-block;padding:9px 16px;border-radius:8px;font-weight:600;text-decoration:none",
  footer: "margin:16px 0 0;color:#5b616c;font-size:13px",
  quiet: "color:#5b616c",
};

const accentOf = ({ accent }: EmailSite) => accent ?? "#3b55c8";

/** The accent is only its border, because no one colour of text is readable on every accent. */
const Button = ({ site, href, label }: { site: EmailSite; href: string; label: string }) => (
  <a href={href} style={`${STYLES.button};border:2px solid ${accentOf(site)};color:#17191e`}>
    {label}
  </a>
);

/** `card` is HTML. */
function htmlDocument(
  site: EmailSite,
  t: Translator,
  { subject, card, footer }: { subject: string; card: string; footer: ComponentChildren },
): string {
  // Most mail programs do not show a data: URL.
  const logo = site.logo?.startsWith("http") ? site.logo : undefined;
  return `<!doctype html>${renderToString(
    <html lang={t.language}>
      <head>
        <meta name="viewport" content="width=device-width" />
        <title>{subject}</title>
      </head>
      <body style={STYLES.body}>
        <div style={STYLES.column}>
          <p style={STYLES.brand}>
            {logo && <img src={logo} alt="" height="28" style="margin-right:8px;vertical-align:middle" />}
            {site.title}
          </p>
          <div
            style={`${STYLES.card};border-top:4px solid ${accentOf(site)}`}
            dangerouslySetInnerHTML={{ __html: card }}
          />
          <p style={STYLES.footer}>{footer}</p>
        </div>
      </body>
    </html>,
  )}`;
}
