import type { Change } from '../../../difference/types.ts';
import { textSet } from '../../../estate/codecs.ts';
import type { Form } from '../../../estate/form.ts';
import type { Attributes, Field, FieldTable } from '../../../estate/object-type.ts';
import type { Severity } from '../../../findings/severity.ts';
import { isRecord, pick } from '../../../json.ts';
import { pairsOf, textMap } from '../fields.ts';

type Settings = Record<string, string>;

/** Guest information carries cloud-init data, which often holds passwords and keys. */
const PRIVATE_KEY = /^guestinfo\.|passw|secret|token|credential|key$|keysafe|^encryption\./i;
/** What Tools reports every few hours. It says nothing of the configuration, so it is not kept. */
const REPORTED_KEY =
  /^guestinfo\.(?:appInfo|containerInfo|detailed\.data|vmtools\..*|driver\..*|vmware\.components\..*)$/i;
/** What ESXi writes when a VM is moved, started or snapshotted. */
const HOST_KEPT_ATTRIBUTE =
  /\["(?:migrate|vmotion|monitor|numa\.autosize|vmware\.tools|sched\.swap|toolsInstallManager)\.|\.redo"\]$|\.softPowerOff$/;
const FILTER_KEY = /^ethernet\d+\.filter\d+\.name$/i;
/** Each of these, while true, closes a channel between the guest and its host or console. */
const ISOLATION_ATTRIBUTE = /\["isolation\..*\.disable"\]$/i;

function settingsOf(raw: Attributes): Settings {
  return pairsOf(pick(raw, 'config.extraConfig'));
}

function extraConfig(isPrivate: boolean): Field<Settings> {
  const part = (all: unknown): unknown =>
    isRecord(all)
      ? Object.fromEntries(
          Object.entries(all).filter(([key]) => PRIVATE_KEY.test(key) === isPrivate && !REPORTED_KEY.test(key)),
        )
      : undefined;
  return {
    as: textMap,
    api: (raw) => part(settingsOf(raw)),
    state: (state) => part(state.extra_config),
    secret: isPrivate,
    derived: HOST_KEPT_ATTRIBUTE,
  };
}

export const extraConfigFields = {
  extra_config: extraConfig(false),
  extra_config_private: extraConfig(true),
  dvfilter_keys: {
    as: textSet,
    api: (raw) => Object.keys(settingsOf(raw)).filter((key) => FILTER_KEY.test(key)),
    compare: 'never',
  },
} as const satisfies FieldTable;

/** vSphere keeps settings of its own among the extra ones, so only the keys in state count. */
export function expectedExtraConfig(recorded: Partial<Form>, live: Form): Form {
  const expected = (name: string): Settings => {
    const actual = live[name] as Settings;
    const differing = Object.entries((recorded[name] ?? {}) as Settings).filter(
      ([key, value]) => !isSameBoolean(value, actual[key]),
    );
    return { ...actual, ...Object.fromEntries(differing) };
  };
  return { extra_config: expected('extra_config'), extra_config_private: expected('extra_config_private') };
}

/** ESXi reads `true` and `TRUE` alike. */
function isSameBoolean(one: string, other: unknown): boolean {
  return /^(?:true|false)$/i.test(one) && one.toLowerCase() === `${other}`.toLowerCase();
}

export function severityOfIsolation(changes: readonly Change[]): Severity | undefined {
  const isLifted = changes.some(
    ({ attribute, expected }) => ISOLATION_ATTRIBUTE.test(attribute) && isSameBoolean('true', expected),
  );
  return isLifted ? 'high' : undefined;
}
