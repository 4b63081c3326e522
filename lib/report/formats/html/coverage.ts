import type { Report } from '../../../findings/schema.ts';
import { type Content, code, count, html, type Markup, table } from './markup.ts';

export function coverage(report: Report): Markup {
  const { targets, unchecked } = report;
  const lightly = targets.flatMap(({ name, lightlyChecked = [] }) =>
    lightlyChecked.map((type) => ({ ...type, target: name })),
  );
  return html`
    <p class="note">
      Managed resources were compared with state. Unmanaged objects are in no state. Unchecked resources are in state, but were not compared.
    </p>
    ${table(
      ['Target', 'Managed', 'Unmanaged', 'Unchecked', 'Share'],
      targets.map((target) => row(target, report)),
    )}
    ${typeTable('Unchecked type', unchecked)}
    ${typeTable('Checked only for being gone or edited', lightly)}`;
}

export function typeTable(heading: string, types: Report['unchecked']): Content {
  const rows = types.map(({ target, type, count: size }) => [code(type), target, count(size)]);
  return rows.length > 0 && table([heading, 'Target', 'Resources'], rows);
}

function row({ name, kind, checked }: Report['targets'][number], report: Report): Content[] {
  const isHere = ({ target }: { target?: string }): boolean => target === name;
  const sizes = {
    managed: checked,
    unmanaged: report.findings.filter((finding) => isHere(finding) && finding.kind === 'unmanaged').length,
    unchecked: report.unchecked.filter(isHere).reduce((sum, type) => sum + type.count, 0),
  };
  const isPartial = report.problems.some(isHere);
  return [
    html`<b>${name}</b> <small>${kind}</small>`,
    count(sizes.managed),
    // An unreadable state or list hides unmanaged objects, so a zero would be a guess.
    isPartial && sizes.unmanaged === 0 ? 'unknown' : count(sizes.unmanaged),
    count(sizes.unchecked),
    isPartial ? html`<a class="alarm" href="#problems">Not fully checked</a>` : shareBar(sizes),
  ];
}

function shareBar(sizes: Record<'managed' | 'unmanaged' | 'unchecked', number>): Content {
  const total = sizes.managed + sizes.unmanaged + sizes.unchecked;
  if (total === 0) return 'Nothing to compare';
  let right = 0;
  const parts = Object.entries(sizes).map(([name, size]) => {
    right += size;
    return html`<rect class="${name}" x="${right - size}" width="${size}" height="1"><title>${size} ${name}</title></rect>`;
  });
  return html`
    <svg class="share" viewBox="0 0 ${total} 1" preserveAspectRatio="none" aria-hidden="true">${parts}</svg>
    ${Math.floor((100 * sizes.managed) / total)}% managed`;
}
