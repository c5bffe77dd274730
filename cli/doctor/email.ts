import type { EmailConfig } from "../../shared/config/sections/email.ts";
import { isObject } from "../../shared/lib/collections.ts";
import { messageOf } from "../../shared/lib/errors.ts";
import { type Diagnosis, fault, note, ok } from "./diagnosis.ts";

/** By nodemailer's error code. */
const REMEDIES: Record<string, string> = {
  EAUTH: "Check the user and the password. In the URL, write @ / ? # and % as %40, %2F, %3F, %23 and %25.",
  ETLS: "Nothing is sent without TLS. Use smtps:// on port 465, or a port that offers STARTTLS.",
  EDNS: "Check the host's name.",
};
const USUAL_REMEDY = "Check the host and the port. Port 465 goes with smtps://, and 587 with smtp://.";

/** Connects and logs in as the Worker would, and sends nothing. */
export async function checkEmail({ smtp }: EmailConfig, timeout: number): Promise<Diagnosis[]> {
  const { createTransport } = await import("nodemailer");
  const step = `${smtp.host}:${smtp.port}`;
  const transport = createTransport({
    ...smtp,
    connectionTimeout: timeout,
    greetingTimeout: timeout,
    socketTimeout: timeout,
    dnsTimeout: timeout,
  });
  try {
    await transport.verify();
  } catch (error) {
    const remedy = (isObject(error) && REMEDIES[String(error.code)]) || USUAL_REMEDY;
    return [fault(step, `${messageOf(error).replace(/[.\s]+$/, "")}. ${remedy}`)];
  } finally {
    transport.close();
  }
  const how = smtp.ignoreTLS ? "on loopback, without TLS" : "over TLS";
  return [
    ok(step, `It answers ${how}${smtp.auth ? ", and accepts the login" : ""}.`),
    note("Sender", "No message was sent. Subscribe yourself to see that the server accepts the from address."),
  ];
}
