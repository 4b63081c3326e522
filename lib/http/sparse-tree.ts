/** Picks the elements that nothing reads, by their name and attributes. They are left out with all that they hold. */
export type Unwanted = (name: string, attributes: Record<string, string>) => boolean;

interface Open {
  members?: Record<string, unknown>;
  text: string;
}

/** Gathers a parser's events into the shape that `xmlOf` gives, less the elements that are unwanted. */
export class SparseTree {
  readonly document: Record<string, unknown> = {};
  readonly #isUnwanted: Unwanted;
  readonly #above: Open[] = [];
  #current: Open = { members: this.document, text: '' };
  /** How deep the parser is within an unwanted element. */
  #skipping = 0;

  constructor(isUnwanted: Unwanted) {
    this.#isUnwanted = isUnwanted;
  }

  open(name: string, attributes: Record<string, string>): void {
    if (this.#skipping > 0 || name === '__proto__' || this.#isUnwanted(name, attributes)) {
      this.#skipping++;
      return;
    }
    let members: Open['members'];
    for (const key in attributes) {
      if (key.startsWith('xmlns:')) continue;
      members ??= {};
      members[`@${key}`] = detached(attributes[key] as string);
    }
    this.#above.push(this.#current);
    this.#current = { members, text: '' };
  }

  text(text: string): void {
    if (this.#skipping === 0) this.#current.text += text;
  }

  close(name: string): void {
    if (this.#skipping > 0) {
      this.#skipping--;
      return;
    }
    const { members, text } = this.#current;
    if (members && text) members['#text'] = detached(text);
    const value = members ?? detached(text);
    this.#current = this.#above.pop() as Open;
    this.#current.members ??= {};
    const siblings = this.#current.members;
    const earlier = Object.hasOwn(siblings, name) ? siblings[name] : undefined;
    if (Array.isArray(earlier)) earlier.push(value);
    else siblings[name] = earlier === undefined ? value : [earlier, value];
  }
}

/** A copy, since a string cut from a reply keeps the whole reply in memory. */
function detached(text: string): string {
  return ` ${text}`.slice(1);
}
