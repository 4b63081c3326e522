/** One word of a POSIX shell command. */
export function shellWord(text: string): string {
  return `'${text.replaceAll("'", "'\\''")}'`;
}

/** A Terraform string that holds `text` as it is, with no interpolation. */
export function hclString(text: string): string {
  const escaped = text
    .replace(/["\\]/g, '\\$&')
    .replace(/\p{Cc}/gu, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`)
    .replace(/([$%])\{/g, '$1$1{');
  return `"${escaped}"`;
}

/** A paragraph of a fix that is code to paste. */
export function codeParagraph(...lines: string[]): string {
  return lines.map((line) => `    ${line}`).join('\n');
}

export function planCommand(address: string, ...options: string[]): string {
  return codeParagraph(['terraform plan', `-target=${shellWord(address)}`, ...options].join(' '));
}

export interface ImportBlock {
  to: string;
  id: string;
  /** An alias, such as `nsxt.prod`. */
  provider?: string;
}

/** Laid out as `terraform fmt` would. */
export function importLines({ to, id, provider }: ImportBlock): string[] {
  const settings = Object.entries({ ...(provider && { provider }), to, id: hclString(id) });
  const width = Math.max(...settings.map(([name]) => name.length));
  return ['import {', ...settings.map(([name, value]) => `  ${name.padEnd(width)} = ${value}`), '}'];
}
