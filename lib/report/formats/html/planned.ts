import { flowText } from '../../../findings/phrases.ts';
import type { EstateChange } from '../../../findings/schema.ts';
import { sortChanges } from '../../changes.ts';
import { differenceTable } from './difference.ts';
import { factList, severityBadge } from './finding.ts';
import { flowList } from './flows.ts';
import { code, html, type Markup } from './markup.ts';

const MOST_UNFOLDED = 3;

/** What a preview's plan changes, worst first. */
export function plannedList(planned: readonly EstateChange[]): Markup {
  const { shown } = sortChanges(planned, true);
  return html`<ul class="changes">${shown.map((change, at) => changeItem(change, at < MOST_UNFOLDED))}</ul>`;
}

function changeItem(change: EstateChange, isAmongFirst: boolean): Markup {
  const { severity, title, detail, action, target, object, address, state, flows, changes } = change;
  const [flow] = flows;
  return html`
    <li class="change">
      <details${isAmongFirst && flow && html` open`}>
        <summary>
          ${severityBadge(severity)}
          <span class="title">${title} ${flow && html`<small>${flow.effect} ${flowText(flow)}</small> `}</span>
          <span class="aside">${action} · ${target} </span>
        </summary>
        <div class="body">
          <div>
            ${detail && html`<p>${detail} </p>`}
            ${flowList(flows)}
            ${changes.length > 0 && differenceTable(changes, ['Before', 'After'])}
          </div>
          ${factList([
            ['Object', html`${object.type} ${code(object.id)}`],
            ['Address', code(address)],
            ['State', code(state)],
          ])}
        </div>
      </details>
    </li>`;
}
