import { translator } from '../../../difference/translator.ts';
import type { Part } from '../../../firewall/model.ts';
import { isVpc } from '../paths.ts';
import { space } from '../types/settings.ts';
import { subnetsIn } from './membership.ts';

/** A VPC has a gateway firewall of its own, in front of its subnets. */
export const vpcTranslator = translator(space, ({ key: id, name, form }, estate): Part[] => {
  if (!isVpc(id)) return [];
  const inside = subnetsIn(id, estate).flatMap((subnet) => subnet.form.ip_addresses);
  return [
    {
      part: 'firewall',
      kind: 'gateway',
      id,
      name,
      enabled: form.gateway_firewall,
      ...(inside.length > 0 && { inside }),
    },
  ];
});
