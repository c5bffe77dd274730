import { firstOffered } from "../../shared/languages/languages.ts";
import { type Translator, translatorFor } from "../../shared/languages/translator.ts";
import { SECOND } from "../../shared/lib/time.ts";
import { brandingOf, type PublicModel } from "../../shared/public/model.ts";
import { incidentIn } from "../../shared/public/translation.ts";
import { confirmationEmail, type Email, type EmailSite, updateEmails } from "../../shared/subscribers/emails.tsx";
import { contentOf } from "../../shared/subscribers/mailings.ts";
import { journalOf } from "../objects.ts";
import type { PendingConfirmation } from "./confirmations.ts";
import type { SubscribersContext } from "./context.ts";
import type { SubscriberRow } from "./list.ts";
import type { Mailing, Mailings } from "./mailings.ts";

/** A correction or a deletion on the page reaches the unsent messages within this time. */
const REREAD_AFTER = 5 * SECOND;

/** Writes emails from the public model, so that they can hold nothing that the page does not. */
export class Composer {
  private readonly site: EmailSite;
  private read: { model: PublicModel; at: number; newestMailing: number } | undefined;
  /** By mailing and language. A mailing's text is rendered once, and only the links differ between subscribers. */
  private readonly templates = new Map<string, ReturnType<typeof updateEmails> | undefined>();

  constructor(
    private readonly context: SubscribersContext,
    private readonly mailings: Mailings,
    url: string,
  ) {
    this.site = { ...brandingOf(context.config), url };
  }

  /** Call it before each batch. When it returns, the model is no older than any mailing in the queue. */
  async readPublicPage(now: number): Promise<void> {
    if (this.mailings.nextDue() > now) return;
    const journal = journalOf(this.context.env);
    while (this.read?.newestMailing !== this.mailings.newest() || Date.now() - this.read.at >= REREAD_AFTER) {
      const newestMailing = this.mailings.newest();
      await journal.publish();
      this.read = { model: await journal.publicModel(), at: Date.now(), newestMailing };
      this.templates.clear();
    }
  }

  confirmation({ email, confirmation, language }: PendingConfirmation): Email {
    return confirmationEmail(this.site, this.translator(language), email, confirmation);
  }

  hasContent(mailing: Mailing): boolean {
    return this.template(mailing, this.translator(null)) !== undefined;
  }

  update(mailing: Mailing, subscriber: SubscriberRow): Email | undefined {
    return this.template(mailing, this.translator(subscriber.language))?.(subscriber);
  }

  /** A language that the config does not offer gives way to its first. */
  private translator(language: string | null): Translator {
    const { languages, translations } = this.context.config;
    return translatorFor(firstOffered([language ?? "", ...languages], languages) ?? "en", translations);
  }

  private template(mailing: Mailing, t: Translator) {
    if (!this.read) throw new Error("A message was composed before the public page was read.");
    const key = `${mailing.number} ${t.language}`;
    if (!this.templates.has(key)) {
      const { incidents, components, automatic } = this.read.model;
      const page = {
        incident(id: string) {
          const incident = incidents.find((each) => each.id === id);
          return incident && incidentIn(t, incident, automatic?.[id]);
        },
        components: components.map(({ component }) => component),
      };
      const content = contentOf(mailing.event, mailing.at, page, Date.now());
      this.templates.set(key, content && updateEmails(this.site, t, mailing, content));
    }
    return this.templates.get(key);
  }
}
