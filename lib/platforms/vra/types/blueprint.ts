import { flag, scalar, text } from '../../../estate/codecs.ts';
import { defineObjectType } from '../../../estate/object-type.ts';
import { vraResource } from '../resource.ts';

const yamlText = scalar('text', '', (input) => input.replaceAll('\r\n', '\n').trimEnd());

export const blueprint = defineObjectType({
  name: 'blueprint',
  fields: {
    name: { as: text, severity: 'low' },
    description: { as: text, severity: 'low' },
    project_id: { as: text, api: 'projectId' },
    request_scope_org: { as: flag, api: 'requestScopeOrg' },
    // Input defaults and cloud-init scripts in it can hold passwords.
    content: { as: yamlText, secret: true },
    valid: { as: flag, default: true, compare: 'never' },
  },
});

export const blueprintResource = vraResource('vra_blueprint', blueprint);
