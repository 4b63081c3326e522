import { describe, expect, it } from 'vitest';
import { z } from 'zod';
import { readByOffset, readPages } from '../../lib/http/paging.ts';
import { jsonOf } from '../../lib/http/replies.ts';
import { xmlOf } from '../../lib/http/xml.ts';

const reply = (text) => ({ label: 'GET /list', text });

describe('XML replies', () => {
  it('keep all text as it is, entities decoded once', () => {
    const text = '<list><a n="&#233;&amp;">0443</a><b>&amp;lt; &#x41;</b><c/><d> 1e3 </d></list>';
    expect(xmlOf(reply(text), 'list', z.unknown())).toEqual({
      a: { '@n': 'é&', '#text': '0443' },
      b: '&lt; A',
      c: '',
      d: ' 1e3 ',
    });
  });

  it('lose the elements that are unwanted, and nothing beside them', () => {
    const text = '\n<list>\r\n<a>😀</a><x n=">"><x/><a>1</a></x><x/><a>2<![CDATA[<x>]]></a><b t="x">3</b></list>';
    const kept = xmlOf(reply(text), 'list', z.any(), (name, { t }) => name === 'x' || t === 'x');
    expect([kept.a, kept.b, kept.x]).toEqual([['😀', '2<x>'], undefined, undefined]);
  });

  it('have the same shape when nothing is unwanted', () => {
    const text = '<list k="v"><a n="&#233;">0443</a><a/><a><b>&amp;lt;</b><b t="x"/></a><c> 1e3 </c>\n</list>';
    expect(xmlOf(reply(text), 'list', z.any(), () => false)).toEqual(xmlOf(reply(text), 'list', z.any()));
  });

  it('may hold any number of entities', () => {
    const { a } = xmlOf(reply(`<list>${'<a>&amp;&#233;</a>'.repeat(20_000)}</list>`), 'list', z.any());
    expect([a.length, a.at(-1)]).toEqual([20_000, '&é']);
  });

  it.each([
    ['cut off', '<list><a>1</a><a>', /cut off/],
    ['mismatched', '<list><a></b></list>', /cut off or is not XML/],
    ['empty', '', /cut off or is not XML/],
    ['an HTML page', '<html><body><p>Sign in<br></body></html>', /HTML page/],
    ['another document', '<error><details>no</details></error>', /<error> where <list> was due/],
    ['given a DOCTYPE', '<!DOCTYPE list [<!ENTITY a "b">]><list>&a;</list>', /DOCTYPE/],
    ['nested too deeply', `<list>${'<a>'.repeat(100)}${'</a>'.repeat(100)}</list>`, /limit of 100 levels/],
  ])('are refused when %s', (_, text, message) => {
    expect(() => xmlOf(reply(text), 'list', z.unknown())).toThrow(message);
  });
});

it('refuses broken JSON without quoting it', () => {
  expect(() => jsonOf(reply('{"password": MARKER'), z.unknown())).toThrow(/^(?!.*MARKER).*cut off or is not JSON/);
});

describe('paging', () => {
  const read = (pages) =>
    readPages(
      async (cursor = 0) => pages[cursor],
      (item) => item,
    );

  it('joins the pages', async () => {
    expect(await read([{ items: [1, 2], next: 1, total: 3 }, { items: [3] }])).toEqual([1, 2, 3]);
  });

  it.each([
    ['repeats an item', [{ items: [1], next: 1 }, { items: [1] }], /repeated/],
    [
      'repeats a cursor',
      [
        { items: [], next: 1 },
        { items: [], next: 1 },
      ],
      /repeated/,
    ],
    ['falls short', [{ items: [1], next: 1, total: 3 }, { items: [2] }], /after 2 of its 3/],
  ])('refuses a list that %s', async (_, pages, message) => {
    await expect(read(pages)).rejects.toThrow(message);
  });

  it.each([
    ['a total', () => ({ total: 5 }), [0, 2, 4]],
    ['links', (page) => ({ hasMore: page < 3 }), [0, 2, 4]],
    ['neither', () => ({}), [0, 2, 4, 5]],
  ])('reads by offset a list that gives %s', async (_, extra, expected) => {
    const [all, offsets] = [[1, 2, 3, 4, 5], []];
    const readPage = async ({ offset, page }) => {
      offsets.push(offset);
      return { items: all.slice(offset, offset + 2), ...extra(page) };
    };
    expect([await readByOffset(readPage, String), offsets]).toEqual([all, expected]);
  });

  it('refuses a list without end', async () => {
    await expect(readPages(async (cursor = 0) => ({ items: [cursor], next: cursor + 1 }), String)).rejects.toThrow(
      '10000 pages',
    );
  });
});
