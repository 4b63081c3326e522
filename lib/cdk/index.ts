export { Driftwall, type DriftwallProps } from './driftwall.ts';
