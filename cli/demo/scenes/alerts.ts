import { HOUR, iso, MINUTE } from "../../../shared/lib/time.ts";
import type { Scene } from "../scene.ts";

/** Alertmanager repeats one harmless alert, which reaches Payments through that component's `alerts` labels. */
export const alerts: Scene = ({ config, secret, startedAt }) => {
  const { value, placeholder } = secret("DEMO_ALERTMANAGER_SECRET");
  config.webhooks.push({ name: "alertmanager", type: "alertmanager", secret: placeholder });
  const alert = {
    status: "firing",
    labels: { alertname: "CertificateExpiresSoon", severity: "info", service: "payments", cluster: "prod-eu" },
    startsAt: iso(startedAt - 40 * MINUTE),
  };
  return {
    async tick({ cue }, instance) {
      if (cue(0, 4 * HOUR))
        await instance.call("POST", "/hooks/alertmanager", { alerts: [alert] }, { Authorization: `Bearer ${value}` });
    },
  };
};
