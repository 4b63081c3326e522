import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { PROJECT } from '../bundle.ts';

export type GeneratedFile = readonly [path: string, content: string];

export function code(text: string): string {
  return `\`${text}\``;
}

export function table(headings: readonly string[], rows: readonly (readonly string[])[]): string {
  const line = (cells: readonly string[]): string =>
    `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`;
  return [headings, headings.map(() => '---'), ...rows].map(line).join('\n');
}

/** A page with each of its `<!-- generated: NAME -->` blocks filled in. */
export async function withBlocks(path: string, blocks: Record<string, string>): Promise<GeneratedFile> {
  let page = await readFile(join(PROJECT, path), 'utf8');
  for (const [name, content] of Object.entries(blocks)) {
    const block = new RegExp(`(<!-- generated: ${name} -->).*?(<!-- end generated -->)`, 's');
    if (!block.test(page)) throw new Error(`${path} has no generated block named ${name}`);
    page = page.replace(block, (_, start, end) => `${start}\n${content}\n${end}`);
  }
  return [path, page];
}
