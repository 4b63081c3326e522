import { fitted, type Message, type Wording } from './message.ts';

/** Teams takes 28 KB, its own envelope included, and counts a character as two bytes. */
const MOST_CHARACTERS = 12_000;

export function teamsMessage(message: Message): string {
  const { headline, link: url } = message;
  const compose = ({ sections, closing }: Wording): string => {
    const content = {
      type: 'AdaptiveCard',
      version: '1.4',
      msteams: { width: 'Full' },
      body: [
        text(headline, { weight: 'Bolder', size: 'Medium' }),
        ...sections.flatMap(({ title, lines }) => [
          text(title, { weight: 'Bolder' }),
          ...lines.map((line) => ({ ...text(`• ${line}`), spacing: 'None' })),
        ]),
        ...closing.map((line) => text(line, { isSubtle: true })),
      ],
      actions: url ? [{ type: 'Action.OpenUrl', title: 'Open the report', url }] : [],
    };
    const attachments = [{ contentType: 'application/vnd.microsoft.card.adaptive', content }];
    return JSON.stringify({ type: 'message', summary: headline, attachments });
  };
  return fitted(
    message,
    compose,
    (body) => body.length <= MOST_CHARACTERS && Buffer.byteLength(body) <= 2 * MOST_CHARACTERS,
  );
}

/** Unlike a TextBlock, a TextRun is not read as Markdown. */
function text(line: string, style: object = {}): object {
  return { type: 'RichTextBlock', inlines: [{ type: 'TextRun', text: line, ...style }] };
}
