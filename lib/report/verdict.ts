import { verdictText } from '../findings/phrases.ts';
import type { Report } from '../findings/schema.ts';
import { previewSentences } from './preview.ts';

/** The line that a report opens with, whether it is of a check or a preview. */
export function openingText(report: Report): string {
  if (!report.planned) return verdictText(report);
  return previewSentences(report, report.planned)
    .map(({ text }) => text)
    .join(' ');
}

/** A plan that breaks nothing may still open traffic, so it is never shown as all clear. */
export function toneOf({ status, planned }: Report): Report['status'] | 'neutral' {
  return planned && status === 'clean' ? 'neutral' : status;
}
