import { append, cached } from '../../../collections.ts';
import type { Box, Coordinate, Filing, Point } from './search.ts';

/** Gives a box that holds the point, if there is one. `counts` leaves some boxes out. */
export type Cover = (point: Point, counts?: (box: Box) => boolean) => Box | undefined;

interface Drawer {
  dimension: string;
  keyOf: Filing['keyOf'];
  boxes: Map<Coordinate, Box[]>;
}

/** Files each box under its rarest label, port or address block, so that a point meets few of those that miss it. */
export function coverOf(boxes: readonly Box[]): Cover {
  const drawers = new Map<string, Drawer>();
  const loose: Box[] = [];
  for (const box of boxes) {
    const places = box.flatMap(({ dimension, filing }) => {
      if (!filing) return [];
      const name = `${dimension} ${filing.scheme}`;
      const drawer = cached(drawers, name, () => ({ dimension, keyOf: filing.keyOf, boxes: new Map() }));
      const crowd = filing.keys.reduce<number>((sum, key) => sum + (drawer.boxes.get(key)?.length ?? 0), 0);
      return { drawer, keys: filing.keys, crowd };
    });
    const [place] = places.sort((a, b) => a.crowd - b.crowd);
    if (!place) loose.push(box);
    else for (const key of place.keys) append(place.drawer.boxes, key, box);
  }

  return (point, counts = () => true) => {
    const holds = (box: Box): boolean =>
      box.every(({ dimension, accepts }) => accepts(point.get(dimension) ?? null)) && counts(box);
    let found = loose.find(holds);
    for (const { dimension, keyOf, boxes: filed } of drawers.values()) {
      found ??= filed.get(keyOf(point.get(dimension) ?? null))?.find(holds);
    }
    return found;
  };
}
