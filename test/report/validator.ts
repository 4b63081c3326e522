import { readFileSync } from 'node:fs';
import Ajv from 'ajv';
import addFormats from 'ajv-formats';

/** Returns a function that lists what is wrong with a document, by the JSON Schema in a file. */
export function validatorFor(path, ajv = new Ajv({ allowUnionTypes: true })) {
  const validate = addFormats(ajv).compile(JSON.parse(readFileSync(path, 'utf8')));
  return (document) => (validate(document) ? [] : validate.errors);
}
