import { resourceById } from '../../../contract/claims.ts';
import { defineAssessedType } from '../../../drift/types.ts';
import { block, listOf, lowerCase, portSet, text, textSet, upperCase } from '../../../estate/codecs.ts';
import { type Attributes, defineObjectType } from '../../../estate/object-type.ts';
import { pick, recordsAt } from '../../../json.ts';
import { fatalLoss, label, unseenChange } from './provider.ts';

const element = block(
  { protocol: upperCase, ports: portSet, source_ports: portSet },
  { protocol: 'applicationProtocol', ports: 'value', source_ports: 'sourcePort' },
);

function inFirstElement(name: string): (raw: Attributes) => unknown {
  return (raw) => pick(recordsAt(raw, 'element')[0], name);
}

export const service = defineAssessedType({
  name: 'service',
  // Hundreds of built-in services carry no marker, so one outside state shows only through the rule that uses it.
  inventory: true,
  fields: {
    name: label,
    description: label,
    scopeid: { as: text, api: 'scope.id' },
    protocol: { as: upperCase, api: inFirstElement('applicationProtocol') },
    ports: { as: portSet, api: inFirstElement('value'), compare: 'always' },
    source_ports: { as: portSet, api: inFirstElement('sourcePort'), compare: 'always' },
    other_elements: { as: listOf(element), api: (raw) => recordsAt(raw, 'element').slice(1), compare: 'always' },
    layer: { as: lowerCase, compare: 'never' },
  },
  assess: (drift) => fatalLoss(drift) ?? unseenChange(drift),
});

export const serviceResource = resourceById('nsx_service', service);

export const serviceGroup = defineObjectType({
  name: 'service-group',
  inventory: true,
  fields: {
    name: label,
    members: { as: textSet, api: 'member.*.objectId', refersTo: ['service', 'service-group'] },
  },
});
