import { durationBetween, HeaderMap, integer, oneOrMore, WebUrl } from "../values.ts";

/** The settings that a cluster's probe and an HTTP target share. */
export const httpCheck = {
  http: WebUrl.describe("The URL to request."),
  expect: oneOrMore(integer(100, 599), 50).optional().describe("The status codes that mean up. Any 2xx by default."),
  headers: HeaderMap.default({}).describe("Headers to send."),
  timeout: durationBetween("1ms", "5m").prefault("10s").describe("A slower answer counts as down."),
};
