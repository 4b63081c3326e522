import { DOMAIN, SHARED_POLICY, Shop } from './shop.ts';

const HOSTILE = `x"\n}\nresource "null_resource" "y" { # \${file("/etc/passwd")} %{ if`;

/** The shop after years of work by hand, with names that clash or are no fit for Terraform. */
export function handMadeShop() {
  const shop = new Shop();
  const group = (id, fields = {}) => shop.put('Group', `${DOMAIN}/groups/${id}`, fields);
  const inner = group('inner', { display_name: 'office' });
  const outer = group('outer', { expression: [{ resource_type: 'PathExpression', paths: [inner] }] });
  group(`\${odd}"id`, { display_name: HOSTILE });
  group('kanji', { display_name: '開発' });
  const service = shop.put('Service', '/infra/services/8443');

  const rule = (policy, id, fields = {}) =>
    shop.putRule(policy, id, 100, { display_name: 'New Rule', action: 'DROP', disabled: true, ...fields });
  const [legacy, other] = ['legacy', 'other'].map((id) =>
    shop.put('SecurityPolicy', `${DOMAIN}/security-policies/${id}`, { category: 'Application' }),
  );
  rule(legacy, 'a');
  rule(legacy, 'b');
  rule(other, 'a');
  rule(SHARED_POLICY, 'slipped-in', { source_groups: [outer], services: [service, '/infra/services/SSH'] });
  rule(shop.put('GatewayPolicy', `${DOMAIN}/gateway-policies/legacy`), 'a', { scope: ['/infra/tier-1s/shop'] });
  return shop;
}
