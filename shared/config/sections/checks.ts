import * as z from "zod";
import { durationBetween, HeaderMap, Id, integer, oneOrMore, text, WebUrl } from "../values.ts";

const timing = {
  timeout: durationBetween("1ms", "5m").prefault("10s").describe("A slower answer counts as down."),
  slowAbove: durationBetween("1ms", "5m").optional().describe("A slower answer counts as degraded."),
};

const Method = z.preprocess(
  (value) => (typeof value === "string" ? value.trim().toUpperCase() : value),
  z.enum(["GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"]),
);

/** Not trimmed, because it is sent exactly as it is written. */
const Body = z.string({ error: `must be text. Put JSON in quotes, like '{"id": 1}'.` }).max(65_536);

const JsonValue = z.preprocess(
  (value) => (typeof value === "object" && value !== null ? value : String(value)),
  z.string({ error: "must be one value. Name a nested field with dots, like db.state: up." }).max(2048),
);

/** The settings that a cluster's probe and an HTTP target share. */
export const httpCheck = {
  http: WebUrl.describe("The URL to request."),
  method: Method.optional().describe("GET by default."),
  headers: HeaderMap.default({}).describe("Headers to send."),
  body: Body.optional().describe("The body to send."),
  expect: oneOrMore(integer(100, 599), 50).optional().describe("The status codes that mean up. Any 2xx by default."),
  contains: text(2048).optional().describe("Text that the answer must contain."),
  json: z.record(z.string(), JsonValue).optional().describe("Values that the answer must have, like db.state: up."),
  ...timing,
};

/** The host and port of `db.example.com:5432` or `[2001:db8::1]:5432`. */
export function socketAddress(address: string): { hostname: string; port: number } | undefined {
  const [, hostname, port] = /^([\w.-]+|\[[\da-f:.]+\]):(\d{1,5})$/i.exec(address) ?? [];
  return hostname && Number(port) >= 1 && Number(port) <= 65_535 ? { hostname, port: Number(port) } : undefined;
}

export const tcpCheck = {
  tcp: text(260)
    .refine((address) => socketAddress(address), "must be a host and a port, like db.example.com:5432.")
    .describe("The host and port that must accept a connection."),
  ...timing,
};

export const heartbeatCheck = {
  heartbeat: Id.describe("The name of a webhook of the type heartbeat."),
  every: durationBetween("1s", "366d").describe("The target is down when the last heartbeat is older than this."),
};
