import { defineAssessedType } from '../../../drift/types.ts';
import { flag, text, textSet } from '../../../estate/codecs.ts';
import type { LiveObject } from '../../../estate/form.ts';
import type { Snapshot } from '../../../estate/snapshot.ts';
import { asList, isRecord } from '../../../json.ts';
import { textOf } from '../api/soap.ts';

/** The provider has no resource for these, so every one is unmanaged. */
export const portMirror = defineAssessedType({
  name: 'port-mirror',
  fields: {
    name: { as: text, severity: 'low' },
    enabled: { as: flag },
    session_type: { as: text, api: 'sessionType' },
    received_ports: { as: textSet, api: 'sourcePortReceived.portKey' },
    transmitted_ports: { as: textSet, api: 'sourcePortTransmitted.portKey' },
    destination_ports: { as: textSet, api: 'destinationPort.portKey' },
    destination_uplinks: { as: textSet, api: 'destinationPort.uplinkPortName' },
    destination_addresses: { as: textSet, api: 'destinationPort.ipAddress' },
  },
  assess: ({ live }) => ({
    severity: live?.form.enabled ? 'high' : 'info',
    detail: live?.form.enabled ? 'It copies the traffic of some ports to another port or address.' : 'It is disabled.',
    fix: 'Remove the session from the switch in vCenter. Terraform cannot manage one, so if it is authorised, waive this finding.',
  }),
});

export function addPortMirrors(sessions: unknown, { type, key, id }: LiveObject, snapshot: Snapshot): void {
  for (const session of asList(sessions).filter(isRecord)) {
    const own = textOf(session.key) || textOf(session.name);
    const name = textOf(session.name) || own;
    snapshot.add(portMirror, session, { key: `${key}:${own}`, id: `${id}:${own}`, name, parent: { type, key } });
  }
}
