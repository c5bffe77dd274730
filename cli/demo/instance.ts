import { type BackupRow, backupLines } from "../../shared/lib/backup-format.ts";
import { MINUTE } from "../../shared/lib/time.ts";
import type { DemoInstance } from "./scene.ts";

export interface Address {
  url: string;
  adminToken: string;
}

export function connect({ url, adminToken }: Address) {
  async function send(method: string, path: string, body?: string, extra?: Record<string, string>): Promise<unknown> {
    const headers = new Headers({ Authorization: `Bearer ${adminToken}`, "Content-Type": "application/json" });
    for (const [name, value] of Object.entries(extra ?? {})) headers.set(name, value);
    const response = await fetch(new URL(path, url), { method, headers, body, signal: AbortSignal.timeout(MINUTE) });
    const text = await response.text();
    if (!response.ok) throw new Error(`${method} ${path} answered ${response.status}: ${text}`);
    return text && response.headers.get("Content-Type")?.includes("json") ? JSON.parse(text) : text;
  }

  const call: DemoInstance["call"] = (method, path, body, headers) => send(method, path, JSON.stringify(body), headers);
  const restore = (rows: BackupRow[]) =>
    send("POST", "/api/import", [...backupLines(rows)].join(""), {
      "Content-Type": "application/x-ndjson",
    });
  return { call, restore };
}
