import { codeParagraph, hclString } from '../../../findings/quote.ts';
import type { Firewall } from '../../../firewall/model.ts';
import { legacyFirewall } from '../types/legacy-firewall.ts';

export function denyByDefaultFix({ id, name, kind, origin }: Firewall): string {
  if (origin?.type === legacyFirewall.name) {
    return paragraphs(
      "Let the edge gateway's default action drop:",
      codeParagraph(
        'resource "vcd_firewall_rules" "deny_by_default" {',
        `  edge_gateway   = ${hclString(name)}`,
        '  default_action = "drop"',
        '}',
      ),
    );
  }
  const [resource, owner] =
    kind === 'gateway' ? ['vcd_nsxt_firewall', 'edge_gateway_id'] : ['vcd_nsxt_distributed_firewall', 'vdc_group_id'];
  return paragraphs(
    'End the list with a rule that drops the rest. The resource owns the whole list, so every rule to keep must be in it:',
    codeParagraph(
      `resource "${resource}" "this" {`,
      `  ${owner} = ${hclString(id)}`,
      '  # The rules that allow go here.',
      '  rule {',
      '    name        = "deny-by-default"',
      '    action      = "DROP"',
      '    direction   = "IN_OUT"',
      '    ip_protocol = "IPV4_IPV6"',
      '    logging     = true',
      '  }',
      '}',
    ),
  );
}

function paragraphs(...texts: string[]): string {
  return texts.join('\n\n');
}
