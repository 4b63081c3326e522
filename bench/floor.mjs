// The least that a check could cost: fetch the same replies, read the same states, and only parse them.
import { readdirSync, readFileSync } from 'node:fs';
import { request } from 'node:http';
import { text } from 'node:stream/consumers';

const AT_ONCE = 16;

const { url, requests } = JSON.parse(readFileSync('requests.json', 'utf8'));
const parsed = readdirSync('.')
  .filter((name) => name.endsWith('.tfstate'))
  .map((name) => JSON.parse(readFileSync(name, 'utf8')));

const untilAnswered = (send) =>
  send().catch((error) => (error.code === 'ECONNRESET' ? untilAnswered(send) : Promise.reject(error)));

let xmlParser;
async function fetchAndParse({ method, path, headers, body }) {
  const send = () =>
    new Promise((resolve, reject) =>
      request(url + path, { method, headers }, resolve)
        .on('error', reject)
        .end(body),
    );
  // The server closes a connection that stood idle through a long parse.
  const reply = await text(await untilAnswered(send));
  if (reply.startsWith('{')) parsed.push(JSON.parse(reply));
  if (!reply.startsWith('<')) return;
  xmlParser ??= import('fast-xml-parser').then(
    ({ XMLParser }) => new XMLParser({ ignoreAttributes: false, parseTagValue: false, jPath: false }),
  );
  (await xmlParser).parse(reply);
}

// The first request proves the login, so it goes alone.
await fetchAndParse(requests.shift());
await Promise.all(
  Array.from({ length: AT_ONCE }, async () => {
    while (requests.length > 0) await fetchAndParse(requests.shift());
  }),
);
