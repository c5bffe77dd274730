import { expect, test } from "vitest";
import { iso } from "../../../shared/lib/time.ts";
import { cronJob } from "../../../shared/resources/workloads/cron-job.ts";
import { at, Fleet, target } from "../../support/fleet.ts";
import { recordOf } from "../../support/inventory.ts";

const time = (clock) => clock && iso(at(clock));

const schedule = ({ scheduled, succeeded, running, suspend }) => ({
  apiVersion: "batch/v1",
  kind: "CronJob",
  metadata: { name: "report", namespace: "default", uid: "current" },
  spec: { schedule: "0 * * * *", suspend },
  status: {
    lastScheduleTime: time(scheduled),
    lastSuccessfulTime: time(succeeded),
    active: running && [{ name: "a" }],
  },
});

const run = (start, outcome, uid = "current") => ({
  apiVersion: "batch/v1",
  kind: "Job",
  metadata: {
    name: `report-${start}`,
    namespace: "default",
    ownerReferences: [{ apiVersion: "batch/v1", kind: "CronJob", name: "report", uid, controller: true }],
  },
  status: { startTime: time(start), conditions: outcome && [{ type: outcome, status: "True" }] },
});

const watching = () =>
  new Fleet({ components: [{ name: "Reports", targets: [target("report", { kind: "CronJob" })] }] });
const [UP, DEGRADED] = ["operational", "degraded_performance"];

test.each([
  ["has not run", {}, [], UP],
  ["is on its first run", { scheduled: "01:00", running: true }, [run("01:00")], UP],
  ["has never succeeded", { scheduled: "01:00" }, [run("01:00", "Failed")], DEGRADED],
  ["has never succeeded, and keeps no Jobs", { scheduled: "01:00" }, [], DEGRADED],
  ["runs after a failure", { scheduled: "02:00", running: true }, [run("01:00", "Failed"), run("02:00")], DEGRADED],
  ["succeeded after a failure", { scheduled: "02:00", succeeded: "02:01" }, [run("01:00", "Failed")], UP],
  ["failed after a success", { scheduled: "02:00", succeeded: "01:01" }, [run("01:00", "Complete")], DEGRADED],
  ["succeeded on a cluster that records no success", { scheduled: "01:00" }, [run("01:00", "Complete")], UP],
  ["was recreated", {}, [run("01:00", "Failed", "former")], UP],
  ["is suspended", { scheduled: "01:00", suspend: true }, [run("01:00", "Failed")], UP],
])("a CronJob that %s", (_, status, runs, expected) => {
  expect(watching().see([schedule(status), ...runs]).status).toBe(expected);
});

test("without its Jobs, a failure is remembered through the next run", () => {
  const fleet = watching().see([schedule({ scheduled: "01:00" })]);
  expect(fleet.see([schedule({ scheduled: "02:00", running: true })]).status).toBe(DEGRADED);
  expect(fleet.see([schedule({ scheduled: "02:00", succeeded: "02:01" })]).status).toBe(UP);
});

test("its health stays Argo CD's", () => {
  expect(cronJob.health(recordOf(cronJob, schedule({ scheduled: "01:00" }))).health).toBe("Healthy");
});
