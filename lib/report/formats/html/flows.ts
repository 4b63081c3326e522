import { flowEndText, flowNotes, hopText, routeText, tracedFlow } from '../../../findings/phrases.ts';
import type { Flow, Hop } from '../../../findings/schema.ts';
import { type Content, html, type Markup } from './markup.ts';

const HOP_KINDS: Record<Hop['kind'], string> = {
  distributed: 'Firewall',
  gateway: 'Gateway',
  nat: 'NAT',
  balancer: 'Load balancer',
  route: 'Route',
};

export function flowList(flows: readonly Flow[] = []): Content {
  const traced = tracedFlow(flows);
  return flows.length > 0 && html`<ul class="flows">${flows.map((flow) => flowItem(flow, flow === traced))}</ul>`;
}

function flowItem(flow: Flow, isDrawn: boolean): Markup {
  const { effect, service, between } = flow;
  const notes = [between && `${between.from} → ${between.to}`, ...flowNotes(flow)];
  return html`
    <li>
      <b class="${effect}">${effect} </b>
      <span>${routeText(flow)} on <b>${service}</b> <small class="notes">${notes.filter(Boolean).join(', ')} </small></span>
      ${isDrawn && pathPicture(flow)}
    </li>`;
}

/** The stations of a packet's way. Those behind one that denies it are never reached. */
function pathPicture({ from, to, between, path = [] }: Flow): Markup {
  const end = (label: string, text: string): Markup =>
    html`<li class="end"><small>${label} </small><b>${text} </b></li>`;
  const hops = path.map(
    (hop) => html`
      <li class="hop-${hop.verdict}"><small>${HOP_KINDS[hop.kind]} </small><b>${hop.hop} </b><span>${hopText(hop)} </span></li>`,
  );
  return html`
    <ol class="path" aria-label="The packet's path">
      ${end(between?.from === 'outside' ? 'Outside' : 'From', flowEndText(from))}${hops}${end('To', flowEndText(to))}
    </ol>`;
}
