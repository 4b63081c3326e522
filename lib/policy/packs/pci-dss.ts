import { DRIFT, type Pack } from './pack.ts';

/** The objects that make up a network security control. */
const on = [
  'context-profile',
  'distributed-firewall',
  'edge-firewall',
  'firewall-exclusion',
  'firewall-rule',
  'firewall-section',
  'gateway-policy',
  'group',
  'ip-set',
  'legacy-edge-firewall',
  'nat-rule',
  'network-policy',
  'policy-rule',
  'security-group',
  'security-policy',
  'service',
  'stray-tags',
  'tag-attachment',
];

const DENIES = {
  checks: ['deny-by-default', 'firewall-bypass'],
  shows: 'failure',
  reason: 'No gap in deny by default was found. A person must judge that all that is allowed is necessary.',
} as const;

export const pciDss: Pack = {
  title: "The parts of PCI DSS 4.0, requirement 1, that a firewall's configuration bears on. Every target is in scope",
  kinds: ['nsx-t', 'nsx-v', 'vcd', 'kubernetes'],
  controls: [
    {
      id: 'PCI-DSS-1.2.2',
      title: 'Changes to network security controls go through change control',
      checks: [DRIFT, 'stray-tag'],
      on,
      shows: 'evidence',
      reason: 'A person must match each change, in Terraform or behind its back, with its approval.',
    },
    {
      id: 'PCI-DSS-1.2.5',
      title: 'Every allowed service has an approved business need',
      checks: ['unjustified-rule'],
      shows: 'evidence',
      reason: 'A person must judge the reasons. The findings are the rules that record none.',
    },
    {
      id: 'PCI-DSS-1.2.6',
      title: 'The risk of each insecure service in use is reduced',
      checks: ['clear-text-service'],
      shows: 'evidence',
      reason: 'A person must judge which services are insecure, and what protects them.',
    },
    {
      id: 'PCI-DSS-1.2.7',
      title: 'The rules are reviewed every six months',
      checks: ['shadowed-rule', 'dead-rule', 'ambiguous-order', 'empty-policy'],
      shows: 'evidence',
      reason: 'A person must do the review. The findings are rules that do nothing, or whose order is not defined.',
    },
    {
      id: 'PCI-DSS-1.2.8',
      title: 'Configuration files are protected, and agree with what is running',
      checks: [DRIFT, 'stray-tag'],
      on,
      shows: 'failure',
      reason: 'State agrees with what is running. A person must judge who can change the files.',
    },
    { id: 'PCI-DSS-1.3.1', title: 'Only necessary traffic enters the cardholder data environment', ...DENIES },
    { id: 'PCI-DSS-1.3.2', title: 'Only necessary traffic leaves the cardholder data environment', ...DENIES },
  ],
};
