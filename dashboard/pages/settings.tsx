import type { ComponentChildren, VNode } from "preact";
import { LIMITS } from "../../src/core/limits.js";
import { PAUSE_MEANS } from "../../src/core/pause.js";
import { plural } from "../../src/core/text.js";
import { act, call, signOut, useOperation } from "../api.js";
import { number } from "../format.js";
import { Button, Select } from "../parts/controls.js";
import { Card, Heading, Loaded } from "../parts/frame.js";
import { theme, useShared } from "../state.js";

const SWITCHES = [
  ["paused", "Pause Lerim", PAUSE_MEANS],
  ["approval_only", "Approve every record", "New records wait in Review until you accept them."],
  ["embeddings", "Search by meaning", "Uses the local embedding model, once it is downloaded."],
] as const;
const NUMBERS = [
  [
    "brief_max_chars",
    "Size of an injection",
    `The most characters that a hook adds at one time, from 500 to ${number(LIMITS.injectionCharacters)}.`,
    500,
    LIMITS.injectionCharacters,
  ],
  ["daily_tokens", "Daily token cap", "The most that a model is given in a day, if you have chosen one.", 0, undefined],
] as const;

export function Settings(): VNode {
  const save = (key: string, value: boolean | number): Promise<boolean> =>
    act(() => call("settingsChange", { [key]: value }), "Saved.");
  const chosen = useShared(theme);
  return (
    <div class="page narrow">
      <Heading title="Settings" lead="Changes take effect at once." />
      <Loaded from={useOperation("settingsShow", {})}>
        {(settings) => (
          <>
            <Card title="Memory">
              {SWITCHES.map(([key, name, meaning]) => (
                <Setting key={key} name={name} meaning={meaning}>
                  <input
                    type="checkbox"
                    class="switch"
                    aria-label={name}
                    checked={settings[key]}
                    onChange={(event) => save(key, event.currentTarget.checked)}
                  />
                </Setting>
              ))}
              {NUMBERS.map(([key, name, meaning, least, most]) => (
                <Setting key={key} name={name} meaning={meaning}>
                  <input
                    type="number"
                    required
                    aria-label={name}
                    min={least}
                    max={most}
                    defaultValue={settings[key]}
                    onChange={({ currentTarget: field }) => field.reportValidity() && save(key, field.valueAsNumber)}
                  />
                </Setting>
              ))}
            </Card>
            <Card title="This browser">
              <Setting name="Theme" meaning="Light, dark, or as your system has it.">
                <Select
                  label="Theme"
                  value={chosen}
                  onChange={theme.set}
                  options={[
                    ["", "System"],
                    ["light", "Light"],
                    ["dark", "Dark"],
                  ]}
                />
              </Setting>
              <Setting name="Signed in" meaning="For 30 days, unless you sign out or your token is revoked.">
                <Button onPress={signOut}>Sign out</Button>
              </Setting>
            </Card>
            <Card title="Set in the settings file" aside={`Lerim ${settings.version}`}>
              <Setting name="Settings file" meaning={settings.file} />
              <Setting name="Data" meaning={settings.data_dir} />
              <Setting
                name="Conversations are kept"
                meaning={
                  settings.conversation_days > 0 ? `For ${plural(settings.conversation_days, "day")}` : "Until you forget them"
                }
              />
              <Setting
                name="The server captures new sessions"
                meaning={
                  settings.ingest_interval_minutes > 0
                    ? `Every ${plural(settings.ingest_interval_minutes, "minute")}`
                    : "Only when asked"
                }
              />
              <Setting name="Never captured" meaning={settings.excluded.join(", ") || "No folder is excluded"} />
            </Card>
          </>
        )}
      </Loaded>
    </div>
  );
}

function Setting({ name, meaning, children }: { name: string; meaning: string; children?: ComponentChildren }): VNode {
  return (
    <div class="row spread">
      <span>
        <b>{name}</b>
        <small>{meaning}</small>
      </span>
      {children}
    </div>
  );
}
