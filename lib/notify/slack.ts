import { fitted, type Message, type Wording } from './message.ts';

const LONGEST_HEADER = 150;
const LONGEST_SECTION = 3_000;
/** Slack does not document its limit on all blocks together. It has been seen to refuse about 13,000. */
const MOST_CHARACTERS = 12_000;

interface Block {
  type: 'header' | 'section';
  text: { type: 'plain_text' | 'mrkdwn'; text: string; emoji?: false };
}

export function slackMessage(message: Message): string {
  const { headline, link } = message;
  const compose = ({ sections, closing }: Wording): { text: string; blocks: Block[] } => ({
    text: escaped(headline),
    blocks: [
      { type: 'header', text: { type: 'plain_text', text: escaped(headline).slice(0, LONGEST_HEADER), emoji: false } },
      ...sections.flatMap(({ title, lines }) => [markup(`*${title}*`), plain(lines.map((line) => `• ${line}`))]),
      plain(closing),
      ...(link ? [markup(`<${link}|Open the report>`)] : []),
    ],
  });
  const fits = ({ blocks }: { blocks: Block[] }): boolean =>
    blocks.every(({ text }) => text.text.length <= LONGEST_SECTION) && JSON.stringify(blocks).length <= MOST_CHARACTERS;
  return JSON.stringify(fitted(message, compose, fits));
}

/** Slack reads `<…>` as a mention or a link. */
function escaped(text: string): string {
  return text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
}

function plain(lines: readonly string[]): Block {
  return { type: 'section', text: { type: 'plain_text', text: escaped(lines.join('\n')), emoji: false } };
}

function markup(text: string): Block {
  return { type: 'section', text: { type: 'mrkdwn', text } };
}
