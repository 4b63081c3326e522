import { stringify } from 'yaml';
import { Blueprint } from '../../lib/demo/nsx-blueprint.ts';
import { tagOf } from '../../lib/demo/nsx-shapes.ts';
import { simulateNsx } from '../../lib/demo/nsx-simulator.ts';
import { checkFolder, folderWith, serving, targetFor } from '../support/check.ts';

export const TEAMS = ['payments', 'shop', 'search', 'crm', 'data'];

const DOMAIN = '/infra/domains/default';
const EDITORS = ['helpdesk', 'jsmith', 'admin'];
const SERVICES = ['SSH', 'HTTPS', 'RDP', 'DNS-UDP'].map((name) => `/infra/services/${name}`);

/**
 * 300 VMs of five teams, each with a state. Another system tags most of the VMs, three people have made rules by hand
 * for years, and the default rule still allows. Last night someone opened the payments database to everyone.
 */
export function oldEstate({ policies = 10, rulesInEach = 18 } = {}) {
  const estate = new Blueprint();
  const by = (user) => ({ _create_user: user, _last_modified_user: user });
  for (const [index, team] of TEAMS.entries()) declareTeam(estate, team, index);

  const fallback = { name: 'default-layer3-rule' };
  const defaultRule = estate.putRule(`${DOMAIN}/security-policies/default-layer3-section`, fallback, 2 ** 31 - 1);
  Object.assign(defaultRule, { is_default: true, ...by('system') });

  for (let policy = 0; policy < policies; policy++) {
    const path = `${DOMAIN}/security-policies/legacy-${policy}`;
    const fields = { display_name: `legacy ${policy}`, category: 'Environment', sequence_number: policy + 1 };
    estate.put('SecurityPolicy', path, { ...fields, scope: ['ANY'], ...by('admin') });
    const office = `${DOMAIN}/groups/office-${policy}`;
    const expression = [{ resource_type: 'IPAddressExpression', ip_addresses: [`172.17.${policy}.0/24`] }];
    estate.put('Group', office, { expression, ...by('admin') });
    for (let rule = 0; rule < rulesInEach; rule++) {
      const team = TEAMS[(policy + rule) % TEAMS.length];
      const spec = {
        name: `r-${policy}-${rule}`,
        from: [rule % 9 === 8 ? office : `172.18.${policy}.${rule + 1}`],
        to: [`${DOMAIN}/groups/${team}-${rule % 2 ? 'db' : 'web'}`],
        services: [SERVICES[rule % SERVICES.length]],
      };
      Object.assign(estate.putRule(path, spec, rule + 1), by(EDITORS[rule % EDITORS.length]), {
        rule_id: 2000 + policy * rulesInEach + rule,
        ...(rule % 6 === 5 && { display_name: 'New Rule' }),
        ...(rule === 0 && { description: 'Vendor access', notes: `CHG-${policy}`, tags: [tagOf(`owner|${team}`)] }),
      });
    }
  }

  addClutter(estate);
  const widened = estate.manager.objects.get(`${DOMAIN}/security-policies/payments/rules/web-to-db`);
  Object.assign(widened, { source_groups: ['ANY'], _last_modified_user: 'jsmith' });
  return estate;
}

/** What else years leave behind: copies of rules, groups that emptied, policies with no rules, and some plain drift. */
function addClutter(estate) {
  const { objects } = estate.manager;
  const policy = `${DOMAIN}/security-policies/misc`;
  const retired = `${DOMAIN}/groups/retired`;
  estate.put('Group', retired, { expression: [] });
  for (const [index, name] of ['misc', 'migration', 'dr-test'].entries()) {
    const fields = { category: 'Environment', sequence_number: 900 + index, scope: ['ANY'] };
    estate.put('SecurityPolicy', `${DOMAIN}/security-policies/${name}`, fields);
  }
  for (const [index, team] of TEAMS.entries()) {
    const backup = { from: ['172.19.0.5'], to: [`${DOMAIN}/groups/${team}-db`], services: [SERVICES[0]] };
    estate.putRule(policy, { ...backup, name: `backup-${team}` }, index * 3 + 1);
    estate.putRule(policy, { ...backup, name: `stop-backup-${team}`, action: 'DROP' }, index * 3 + 2);
    estate.putRule(policy, { ...backup, name: `old-${team}`, from: [retired] }, index * 3 + 3);
    objects.get(`${DOMAIN}/groups/${team}-web`).description = 'Edited by hand';
  }
}

function declareTeam(estate, team, index) {
  estate.state = index;
  for (let number = 0; number < 60; number++) {
    const tags = [`app|${team}`, `tier|${number % 3 ? 'web' : 'db'}`];
    const [name, address] = [`${team}-${number}`, `10.20.${index}.${number + 10}`];
    if (number < 10) estate.vm(name, address, ...tags);
    else estate.vm(name, address).tags = tags.map(tagOf);
  }
  const [web, db] = ['web', 'db'].map((tier) => estate.tagGroup(`${team}-${tier}`, `app|${team}`, `tier|${tier}`));
  estate.policy({
    name: team,
    category: 'Application',
    sequence: index + 1,
    rules: [
      { name: 'web-to-db', from: [web], to: [db], services: [estate.service(`${team}-sql`, 'TCP/5432')] },
      { name: 'no-one-else', action: 'DROP', to: [db] },
    ],
  });
}

/** Checks that estate over HTTP. `notify(team)` gives a team's channels, and `target` and `config` add keys. */
export async function checkOldEstate({ notify, environment, target, config, ...size } = {}) {
  const estate = oldEstate(size);
  const { credentials } = estate.manager;
  const { url } = await serving(simulateNsx(estate.manager).simulator);
  const teams = TEAMS.map((name) => ({
    name,
    states: `./${name}.tfstate`,
    tags: `owner|${name}`,
    notify: notify?.(name),
  }));
  const folder = await folderWith({
    'driftwall.yaml': stringify({ targets: [targetFor('nsx-t', url, credentials, target)], teams, ...config }),
    ...Object.fromEntries(estate.states().map((state, index) => [`${TEAMS[index]}.tfstate`, state])),
  });
  return checkFolder(folder, { ...credentials, ...environment });
}
