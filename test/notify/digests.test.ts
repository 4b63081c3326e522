import { createHmac } from 'node:crypto';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { linkTo } from '../../lib/notify/link.ts';
import { signatureHeaders } from '../../lib/notify/webhook.ts';
import { finding, project, result } from '../history/runs.ts';
import { ALL, ids, notifying, SECRET } from './support.ts';

const [a, b] = [finding('aa'), finding('bb')];

describe('what is sent', () => {
  test('one digest on each channel, which leads with what is new and what could not be read', async () => {
    const { run, received, folder } = await notifying(ALL);
    await run([result('east', [b])]);
    const flows = [
      { effect: 'opened', from: { ip: '203.0.113.7' }, via: '198.51.100.25', to: { name: 'db-01' }, service: 'tcp/22' },
    ];
    const problems = [{ target: 'east', state: 'b.tfstate', message: 'It is locked.' }];
    await run([
      result('east', [{ ...a, flows }], { problems, unchecked: [{ target: 'east', type: 'nsxt_other', count: 3 }] }),
    ]);

    const published = new URLSearchParams(received('sns')[1].body);
    expect(published.get('Subject')).toBe('driftwall: incomplete (1 problem), 1 new, 1 resolved; worst is high');
    expect(published.get('Message').split('\n\n').slice(1)).toEqual([
      'New (1)\n- [high] east: Rule aa changed (opened 203.0.113.7 → 198.51.100.25 → db-01 on tcp/22)',
      'Could not be read or stored (1)\n- east: b.tfstate: It is locked.',
      'Resolved (1)\n- east: Rule bb changed',
      expect.stringContaining(
        `Run night-2 on 1 target found 1 high in what it could read. 3 resources unchecked.\nReport: ${folder}/reports/runs/night-2/report.`,
      ),
    ]);
    for (const channel of ['slack', 'teams', 'webhook']) {
      expect(received(channel)).toHaveLength(2);
      expect(received(channel)[1].body).toMatch(/Rule aa changed.*It is locked.*Rule bb changed.*/);
    }
  });

  test.each([
    ['nothing changed', {}, [a], 0],
    ['nothing changed, and that is asked for', { when: 'always' }, [a], 1],
    ['an info finding is new', {}, [a, { ...b, severity: 'info' }], 0],
    ['a finding below the chosen severity is new', { severity: 'high' }, [a, { ...b, severity: 'medium' }], 0],
    ['a finding becomes worse with the same digest', {}, [{ ...a, severity: 'critical' }], 1],
    ['a finding becomes milder with the same digest', {}, [{ ...a, severity: 'low' }], 0],
    ['a finding is altered to info', {}, [{ ...a, digest: 'd2', severity: 'info' }], 1],
  ])('when %s', async (_, settings, findings, count) => {
    const { run, payloads } = await notifying({ webhook: ALL.webhook, ...settings });
    await run([result('east', [a])]);
    await run([result('east', findings)]);
    expect(payloads()).toHaveLength(1 + count);
  });

  test.each([{ states: ['a.tfstate'] }, { teams: ['shop'] }])(
    'nothing for a run narrowed to %j, whose news goes out with the next digest',
    async (narrowing) => {
      const { run, payloads } = await notifying(
        { webhook: ALL.webhook },
        { config: { teams: [{ name: 'shop', states: 'a.tfstate' }] } },
      );
      await run([result('east', [{ ...a, teams: ['shop'] }])], narrowing);
      expect(payloads()).toEqual([]);
      await run([result('east', [a])]);
      expect(payloads().map((payload) => ids(payload.new))).toEqual([['aa']]);
    },
  );

  test('only the problem, when the waivers cannot be read for a night', async () => {
    const waivers = 'waivers: [{ finding: aa, reason: Known, expires: 2030-01-01 }]';
    const { run, payloads, folder } = await notifying({ webhook: ALL.webhook }, { config: { waivers: 'w.yaml' } });
    for (const content of [waivers, '[', waivers]) {
      await writeFile(join(folder, 'w.yaml'), content);
      await run([result('east', [a])]);
    }
    expect(payloads().map(({ headline }) => headline)).toEqual(['driftwall: incomplete (1 problem)']);
  });

  test('no second digest for a run that is finished twice', async () => {
    const { run, sent } = await notifying({ ...ALL, when: 'always' });
    for (const _ of [1, 2]) await run([result('east', [a], { problems: [{ message: 'Down.' }] })], { id: 'twice' });
    expect(sent()).toHaveLength(4);
  });

  test.each([
    ['no history', { config: { reports: undefined } }, 'driftwall: 1 open; worst is high'],
    [
      'a damaged history',
      { files: { 'reports/history.json': '{' } },
      'driftwall: incomplete (1 problem), 1 open; worst is high',
    ],
  ])('every open finding, with %s', async (_, options, headline) => {
    const { run, payloads } = await notifying({ webhook: ALL.webhook }, options);
    for (const _ of [1, 2]) await run([result('east', [a])]);
    expect(payloads().map((payload) => payload.headline)).toEqual([headline, headline]);
  });

  test.each([
    ['eu-west-2', 's3.console.aws.amazon.com'],
    ['us-gov-west-1', 'console.amazonaws-us-gov.com'],
    ['cn-north-1', 'console.amazonaws.cn'],
    ['us-isob-east-1', undefined],
  ])('a link to a report in S3, from %s', async (region, host) => {
    vi.stubEnv('AWS_REGION', region);
    onTestFinished(() => vi.unstubAllEnvs());
    expect(await linkTo('s3://drift/a b|>/report.html')).toBe(
      host && `https://${host}/s3/object/drift?prefix=a%20b%7C%3E%2Freport.html`,
    );
  });

  test("a signature over the webhook's id, time and body", async () => {
    const { run, received } = await notifying({ webhook: ALL.webhook });
    await run([result('east', [a])]);
    const [{ headers, body }] = received('webhook');
    const signed = `${headers['webhook-id']}.${headers['webhook-timestamp']}.${body}`;
    expect(headers['webhook-signature']).toBe(`v1,${createHmac('sha256', SECRET).update(signed).digest('base64')}`);
    const signedWith = (key) => signatureHeaders('id', body, key, new Date(0));
    expect(signedWith(`whsec_${btoa(SECRET)}`)).toEqual(signedWith(SECRET));
  });
});

describe('a failed delivery', () => {
  test('is retried', async () => {
    const { run, replies, received } = await notifying({ slack: ALL.slack });
    replies.slack.push({ status: 429, headers: { 'Retry-After': '0' } }, { status: 503 });
    expect((await run([result('east', [a])])).warnings).toEqual([]);
    expect(received('slack')).toHaveLength(3);
  });

  test('is a warning in the stored report, and goes out with the next run on that channel alone', async () => {
    const { run, replies, received, payloads, read } = await notifying(ALL);
    replies.webhook.push(...Array(4).fill({ status: 500, body: SECRET }));
    const failed = await run([result('east', [a, b])]);
    expect(failed).toMatchObject({
      status: 'findings',
      warnings: [{ message: expect.stringMatching(/notify.webhook: it kept answering 500/) }],
    });
    expect(JSON.parse(await read('reports/latest.json'))).toEqual(failed);
    expect(JSON.stringify(failed) + (await read('reports/history.json'))).not.toContain(SECRET);

    for (const _ of [1, 2]) await run([result('east', [a, b])]);
    expect(payloads().slice(4)).toMatchObject([{ new: [{ id: 'aa' }, { id: 'bb' }], missed: [{ run: 'night-1' }] }]);
    expect(['sns', 'slack', 'teams'].map((channel) => received(channel).length)).toEqual([1, 1, 1]);
  });

  test('of an outage is still told once the outage is over', async () => {
    const { run, replies, received } = await notifying({ slack: ALL.slack });
    replies.slack.push({ status: 404 });
    await run([result('east', [], { problems: [{ target: 'east', message: 'Down.' }] })]);
    await run([result('east')]);
    expect(received('slack')[1].body).toContain('2027-01-01: incomplete, with 1 problem');
  });

  test.each([
    ['a redirect', { slack: ALL.slack }, {}, 'follows no redirect', 1],
    [
      'plain http',
      { slack: ALL.slack },
      { SLACK: `http://hooks.invalid/${SECRET}` },
      'SLACK must hold only an https:// URL',
      0,
    ],
    ['no URL', { slack: ALL.slack }, { SLACK: '' }, 'variable SLACK is not set', 0],
    ['no signing key', { webhook: ALL.webhook }, { KEY: undefined }, 'variable KEY is not set', 0],
    ['a denied topic', { sns: ALL.sns }, {}, 'Allow sns:Publish', 1],
  ])('names the cause, and no secret, after %s', async (_, notify, environment, message, count) => {
    const { run, replies, sent } = await notifying(notify, { environment });
    replies.slack.push({ status: 307, headers: { Location: '/elsewhere' } });
    replies.sns.push({
      status: 403,
      body: '<ErrorResponse><Error><Code>AuthorizationError</Code></Error></ErrorResponse>',
    });
    const { warnings } = await run([result('east', [a])]);
    expect(warnings).toEqual([{ message: expect.stringContaining(message) }]);
    expect(warnings[0].message).not.toContain(SECRET);
    expect(sent()).toHaveLength(count);
  });

  test.each([
    [`https://hooks.invalid/${SECRET}`],
    [{ env: `https://hooks.invalid/${SECRET}` }],
    [{ secret: `https://hooks.invalid/${SECRET}` }],
  ])('a URL written in the configuration as %j is refused, and not repeated', async (slack) => {
    const { message } = await project({ config: { notify: { slack } } }).catch((error) => error);
    expect(message).toMatch(/notify\.slack.*(?:not its value|this is a secret)/);
    expect(message).not.toContain(SECRET);
  });
});

describe('names', () => {
  test('stay text', async () => {
    const { run, received } = await notifying(ALL);
    await run([result('east', [{ ...a, title: '<!channel> [x](https://a.invalid) *b*\nNew (9)\u001b[2J' }])]);
    const inert = '[x](https[:]//a.invalid) *b*\\u000aNew (9)\\u001b[2J';

    const slack = JSON.parse(received('slack')[0].body);
    expect(slack.blocks.filter(({ text }) => text.text.includes('channel'))).toEqual([
      { type: 'section', text: { type: 'plain_text', emoji: false, text: `• [high] east: &lt;!channel&gt; ${inert}` } },
    ]);
    const card = JSON.parse(received('teams')[0].body).attachments[0].content;
    expect(card.body.flatMap(({ inlines }) => inlines)).toContainEqual({
      type: 'TextRun',
      text: `• [high] east: <!channel> ${inert}`,
    });
    expect(new URLSearchParams(received('sns')[0].body).get('Message')).toContain(inert);
  });

  test.each(['&', '漢', '😀'])("of thousands of findings, made of %s, fit each service's limits", async (character) => {
    const { run, received, payloads } = await notifying(ALL);
    const title = character.repeat(600);
    const many = (from, digest) =>
      Array.from({ length: 2000 }, (_, index) => finding(`${from + index}`, { title, digest }));
    await run([result('east', many(0, 'd1'))]);
    const problems = Array(300).fill({ target: 'east', state: 'b.tfstate', message: title });
    await run([result('east', many(1000, 'd2'), { problems })]);

    const { blocks } = JSON.parse(received('slack')[1].body);
    expect(blocks.length).toBeLessThanOrEqual(50);
    expect(JSON.stringify(blocks).length).toBeLessThan(13_000);
    expect(blocks[0].text.text.length).toBeLessThanOrEqual(150);
    expect(Math.max(...blocks.map(({ text }) => text.text.length))).toBeLessThanOrEqual(3000);
    expect(blocks[2].text.text).toMatch(/\[high\].*and 9\d\d more$/s);
    expect(Buffer.byteLength(received('teams')[1].body)).toBeLessThan(28_000);
    const published = new URLSearchParams(received('sns')[1].body);
    expect(published.get('Subject').length).toBeLessThan(100);
    expect(Buffer.byteLength(published.get('Message'))).toBeLessThan(262_144);
    expect(payloads()[1]).toMatchObject({
      counts: { new: 1000, altered: 1000, resolved: 1000, problems: 300 },
      new: { length: 100 },
    });
  });
});
