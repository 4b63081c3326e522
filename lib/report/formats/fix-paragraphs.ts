const CODE_INDENT = /^ {4}/;

export interface FixParagraph {
  isCode: boolean;
  lines: string[];
}

export function fixParagraphs(fix: string): FixParagraph[] {
  return fix.split(/\n{2,}/).map((paragraph) => {
    const lines = paragraph.split('\n');
    const isCode = lines.every((line) => CODE_INDENT.test(line));
    return { isCode, lines: isCode ? lines.map((line) => line.replace(CODE_INDENT, '')) : lines };
  });
}
