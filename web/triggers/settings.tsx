import type { VNode } from "preact";
import { api } from "../state/api.ts";
import { saveSettings, settings } from "../state/catalog.ts";
import { useLoad } from "../state/load.ts";
import { Switch } from "../ui/field.tsx";

export function Background(): VNode {
  const service = useLoad(() => api.call<{ installed: boolean }>("GET", "/api/service"), []);
  async function install(isOn: boolean): Promise<void> {
    await api.call(isOn ? "PUT" : "DELETE", "/api/service");
    service.reload();
  }
  return (
    <div class="panel">
      <Switch
        label="Start wisp at login"
        hint="Triggers fire only while it runs. This installs a launchd or systemd user service."
        value={!!service.value?.installed}
        onChange={install}
      />
      <Switch
        label="Keep the machine awake"
        hint="While agents work. Closing a laptop's lid still puts it to sleep."
        value={settings.value?.keepAwake ?? true}
        onChange={(keepAwake) => saveSettings({ keepAwake })}
      />
    </div>
  );
}
