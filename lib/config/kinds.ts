/** Each platform, and the Terraform provider whose name starts its resource types. */
export const PROVIDERS = {
  'nsx-t': 'nsxt',
  'nsx-v': 'nsx',
  vsphere: 'vsphere',
  vcd: 'vcd',
  vra: 'vra',
  kubernetes: 'kubernetes',
} as const;

export type PlatformKind = keyof typeof PROVIDERS;

export const PLATFORM_KINDS = Object.keys(PROVIDERS) as PlatformKind[];

export function kindOfResource(type: string): PlatformKind | undefined {
  // vRA 7 has a provider and an API of its own. Counting it here shows its resources as unchecked.
  if (type.startsWith('vra7_')) return 'vra';
  return PLATFORM_KINDS.find((kind) => type.startsWith(`${PROVIDERS[kind]}_`));
}

export const PACK_NAMES = ['nsx-stig', 'vsphere-stig', 'pci-dss'] as const;

export type PackName = (typeof PACK_NAMES)[number];
