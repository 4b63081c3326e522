import { type Digest, fitted, linkTo, type Wording } from './digest.ts';

const LONGEST_SECTION = 3_000;

interface Block {
  type: 'header' | 'section';
  text: { type: 'plain_text' | 'mrkdwn'; text: string; emoji?: false };
}

export function slackMessage(digest: Digest): string {
  const link = linkTo(digest);
  const compose = ({ headline, sections, closing }: Wording): { text: string; blocks: Block[] } => ({
    text: headline,
    blocks: [
      { ...plain([headline]), type: 'header' },
      ...sections.flatMap(({ title, lines }) => [markup(`*${title}*`), plain(lines.map((line) => `• ${line}`))]),
      plain(closing),
      ...(link ? [markup(`<${link}|Open the report>`)] : []),
    ],
  });
  const message = fitted(digest, compose, ({ blocks }) =>
    blocks.every(({ text }) => text.text.length <= LONGEST_SECTION),
  );
  return JSON.stringify(message);
}

/** Slack reads `<…>` as a mention or a link. */
function plain(lines: readonly string[]): Block {
  const text = lines.join('\n').replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
  return { type: 'section', text: { type: 'plain_text', text, emoji: false } };
}

function markup(text: string): Block {
  return { type: 'section', text: { type: 'mrkdwn', text } };
}
