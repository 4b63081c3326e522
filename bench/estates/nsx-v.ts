import { CREDENTIALS, emptyEstate, simulateNsxv } from '../../test/platforms/nsx-v/simulator.ts';

const RESOURCES_PER_APPLICATION = 22;

/** A clean estate of applications, each a group, a policy, ten services and ten rules. 1,100 resources make 50 groups. */
export function generate(size: number) {
  const estate = emptyEstate();
  const resources = [];
  const manage = (type, attributes) =>
    resources.push({
      mode: 'managed',
      type,
      name: `r${resources.length}`,
      provider: 'provider["registry.terraform.io/sky-uk/nsx"]',
      instances: [{ schema_version: 0, attributes }],
    });
  const count = Math.round(size / RESOURCES_PER_APPLICATION);
  const groupId = (index) => `securitygroup-${100 + (index % count)}`;

  for (let index = 0; index < count; index++) {
    const [name, id] = [`app-${index}`, groupId(index)];
    estate.groups.push({ id, name, sets: [{ criteria: [['VM.NAME', 'starts_with', `${name}-`]] }] });
    const rules = [{ key: 'VM.NAME', criteria: 'starts_with', value: `${name}-` }];
    manage('nsx_security_group', {
      id,
      name,
      scopeid: 'globalroot-0',
      dynamic_membership: [{ set_operator: 'OR', rules_operator: 'OR', rules }],
    });
    for (let vm = 1; vm <= 4; vm++) {
      estate.vms.push({
        id: `vm-${index * 4 + vm}`,
        name: `${name}-${vm}`,
        ip: `10.${index >> 8}.${index & 255}.${vm}`,
        tags: [],
      });
    }
    const policy = { id: `policy-${100 + index}`, name, precedence: 5000 + index, groups: [id], rules: [] };
    estate.policies.push(policy);
    manage('nsx_security_policy', { id: policy.id, name, precedence: `${policy.precedence}`, securitygroups: [id] });

    for (let rule = 0; rule < 10; rule++) {
      const service = {
        id: `application-${1000 + index * 10 + rule}`,
        name: `${name}-${rule}`,
        protocol: 'TCP',
        ports: `${1024 + index * 10 + rule}`,
      };
      estate.services.push(service);
      manage('nsx_service', { ...service, scopeid: 'globalroot-0' });
      const common = { name: `to-${rule}`, action: 'allow', direction: 'outbound' };
      const peers = [groupId(index + rule + 1)];
      policy.rules.push({ ...common, peers, services: [service.id] });
      manage('nsx_security_policy_rule', {
        ...common,
        id: common.name,
        securitypolicyname: name,
        securitygroupids: peers,
        serviceids: [service.id],
      });
    }
  }
  const state = { version: 4, terraform_version: '0.13.7', serial: 1, lineage: 'generated', outputs: {}, resources };
  return { states: [state], simulator: simulateNsxv(estate), credentials: CREDENTIALS };
}
