// Lambda's part in one invocation: the event comes on standard input, and the answer leaves on descriptor 3.
import { writeFileSync } from 'node:fs';
import { json } from 'node:stream/consumers';
import { pathToFileURL } from 'node:url';

const [handlerName, seconds] = process.argv.slice(2);
const [file, name] = handlerName.split('.');
const end = Date.now() + seconds * 1000;

let answer;
try {
  const handler = (await import(pathToFileURL(`${process.env.LAMBDA_TASK_ROOT}/${file}.mjs`)))[name];
  answer = { value: await handler(await json(process.stdin), { getRemainingTimeInMillis: () => end - Date.now() }) };
} catch (error) {
  answer = { failed: true, value: { errorType: error.name, errorMessage: error.message } };
}
writeFileSync(3, JSON.stringify(answer));
process.exit();
