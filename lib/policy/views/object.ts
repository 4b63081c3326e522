import { unique } from '../../collections.ts';
import { asList } from '../../estate/codecs.ts';
import type { LiveObject, Value } from '../../estate/form.ts';
import { nounOf, type ObjectType } from '../../estate/object-type.ts';
import { shapeOfField } from './shape.ts';
import { NOT_YET, type Scene, type Subject, type View, type ViewField } from './view.ts';

interface CommonField extends ViewField {
  meaning: string;
  read(object: LiveObject, scene: Scene): Value | undefined;
}

/** What every object has, beside the fields of its type. */
export const COMMON_FIELDS = new Map<string, CommonField>([
  ['name', { sample: '', meaning: 'Its name', read: ({ name }) => name }],
  ['id', { sample: '', meaning: "The platform's id for it", read: ({ id }) => id }],
  [
    'managed',
    { sample: false, meaning: 'A Terraform state holds it', read: (object, scene) => scene.isManaged(object) },
  ],
  [
    'built_in',
    { sample: false, meaning: 'The platform installed it, or discovered it', read: ({ builtIn }) => !!builtIn },
  ],
  [
    'parent_name',
    {
      sample: '',
      meaning: "The name of what holds it, such as a service's namespace. Empty when nothing does",
      read: ({ parent }, { estate }) => (parent ? estate.at(parent)?.name : ''),
    },
  ],
]);

/** A distributed-port-group is also `port_group` and `group`. */
function variablesOf(type: ObjectType): string[] {
  const endings = [nounOf(type), type.name].flatMap((phrase) => {
    const words = phrase.toLowerCase().split(/[ -]/);
    return words.map((_, first) => words.slice(first).join('_'));
  });
  // CEL keeps "namespace" for itself.
  return unique(['object', ...endings.filter((name) => /^[a-z]/.test(name) && name !== 'namespace')]);
}

export function subjectOf(object: LiveObject, type: ObjectType, scene: Scene): Subject {
  const { form } = object;
  const isReadable = (name: string): boolean =>
    Object.hasOwn(type.fields, name) && !type.fields[name]?.secret && !asList(form.unreported).includes(name);
  return {
    name: form.host_name ? `${object.name} on ${form.host_name}` : object.name,
    about: { subject: { type: object.type, key: object.key } },
    read(name) {
      if (object.unknown?.includes(name)) return NOT_YET;
      return COMMON_FIELDS.get(name)?.read(object, scene) ?? (isReadable(name) ? form[name] : undefined);
    },
  };
}

export function objectView(type: ObjectType): View {
  const own = Object.entries(type.fields).map(([name, field]): [string, ViewField] => [
    name,
    { ...shapeOfField(field, type.blank[name] ?? null), secret: field.secret },
  ]);
  return {
    name: type.name,
    noun: nounOf(type),
    variables: variablesOf(type),
    fields: new Map([...own, ...COMMON_FIELDS]),
    methods: new Map(),
    subjects: (scene) => scene.estate.all(type).map((object) => subjectOf(object, type, scene)),
  };
}
