import { number, text } from '../../../estate/codecs.ts';
import type { Attributes, FieldTable } from '../../../estate/object-type.ts';
import { pick, recordsAt } from '../../../json.ts';
import { ifReported, onlyIf } from '../fields.ts';

const TRAFFIC_CLASSES = [
  'management',
  'faultTolerance',
  'vmotion',
  'virtualMachine',
  'iSCSI',
  'nfs',
  'hbr',
  'vsan',
  'vdp',
  'backupNfc',
];

function fieldsOf(trafficClass: string): FieldTable {
  const prefix = trafficClass.toLowerCase();
  const allocated = (path: string) => (raw: Attributes) => {
    const classes = recordsAt(raw, 'config.infrastructureTrafficResourceConfig');
    return pick(
      classes.find(({ key }) => key === trafficClass),
      `allocationInfo.${path}`,
    );
  };
  return {
    [`${prefix}_share_level`]: ifReported(text, allocated('shares.level')),
    [`${prefix}_share_count`]: {
      ...ifReported(number, allocated('shares.shares')),
      state: onlyIf((state) => state[`${prefix}_share_level`] === 'custom', `${prefix}_share_count`),
    },
    [`${prefix}_maximum_mbit`]: ifReported(number, allocated('limit')),
    [`${prefix}_reservation_mbit`]: ifReported(number, allocated('reservation')),
  };
}

/** Network I/O Control: how a distributed switch shares its uplinks among kinds of traffic. */
export const trafficShareFields: FieldTable = Object.assign({}, ...TRAFFIC_CLASSES.map(fieldsOf));
