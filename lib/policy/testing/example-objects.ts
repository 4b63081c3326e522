import type { YamlPath } from '../../config/yaml-file.ts';
import { LiveEstate } from '../../estate/estate.ts';
import type { Form, LiveObject, Value } from '../../estate/form.ts';
import type { ObjectType } from '../../estate/object-type.ts';
import { isRecord } from '../../json.ts';
import { nearest } from '../nearest.ts';
import { objectView } from '../views/object.ts';
import { isTag, kindOf, type Shape, tagIn, UNKNOWN } from '../views/shape.ts';
import type { Scene } from '../views/view.ts';
import type { Fault } from './examples.ts';
import type { ExampleObject } from './schema.ts';

/** The example's fields as a live object would hold them, so that a check cannot pass its test and never fire. */
function liveFields(object: ExampleObject, type: ObjectType, fault: Fault): Form {
  const { fields } = objectView(type);
  const entries = Object.entries(object).map(([name, value]) => {
    const field = fields.get(name);
    if (!field) throw fault([name], `${type.name} has no such field. ${nearest(name, [...fields.keys()])}`);
    return [name, liveValue(value, field, [name], fault)];
  });
  return Object.fromEntries(entries);
}

function liveValue(value: Value, shape: Shape, path: YamlPath, fault: Fault): Value {
  const { sample, item, key, respell } = shape;
  if (sample === null) return value;
  if (typeof value === 'string' && isTag(shape)) return tagIn(value);
  // YAML reads a port in a list as a number.
  if (typeof value === 'number' && typeof sample === 'string' && path.length > 1) return `${value}`;
  if (value === null || kindOf(value) !== kindOf(sample)) throw fault(path, `expected ${kindOf(sample)}`);
  if (typeof value === 'string') return respell?.(value) ?? value;
  if (Array.isArray(value)) return value.map((each, at) => liveValue(each, item?.() ?? UNKNOWN, [...path, at], fault));
  if (!isRecord(value) || !isRecord(sample)) return value;
  const given = Object.entries(value).map(([name, each]) => [
    name,
    liveValue(each, key?.(name) ?? UNKNOWN, [...path, name], fault),
  ]);
  return { ...(isTag(shape) ? tagIn('') : sample), ...Object.fromEntries(given) };
}

export interface ExampleList {
  type: ObjectType;
  objects: readonly ExampleObject[];
  path: YamlPath;
}

export function objectScene(lists: readonly ExampleList[], types: readonly ObjectType[], fault: Fault): Scene {
  const unmanaged = new Set<LiveObject | undefined>();
  const live = lists.flatMap(({ type, objects, path }) => {
    const ids = objects.map(({ id, name }) => String(id ?? name));
    return objects.flatMap((object, index): LiveObject[] => {
      const { name, managed, built_in, parent_name } = object;
      const id = ids[index] as string;
      const fields = liveFields(object, type, (key, message) => fault([...path, index, ...key], message));
      if (ids.indexOf(id) < index) throw fault([...path, index], 'two objects have this name. Give each an id.');
      const parent = parent_name ? { type: '', key: `${parent_name}` } : undefined;
      const own = {
        type: type.name,
        key: id,
        id,
        name,
        parent,
        builtIn: !!built_in,
        form: { ...type.blank, ...fields },
      };
      if (managed === false) unmanaged.add(own);
      return parent ? [own, { ...parent, id: parent.key, name: parent.key, form: {} }] : [own];
    });
  });
  const estate = new LiveEstate(live);
  return { estate, types, isManaged: (object) => !unmanaged.has(estate.at(object)) };
}
