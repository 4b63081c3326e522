import type { PlatformKind } from '../../config/kinds.ts';
import type { CheckEntry } from '../schema.ts';

/** A check that runs only when a pack asks for it. */
export interface PackCheck extends Pick<CheckEntry, 'id' | 'where' | 'require' | 'severity'> {
  on: readonly string[];
  message: string;
  /** What `where` and `require` say, as a sentence. */
  requirement: string;
  fix: string;
  /** A field that is `null` where the platform does not say. Such an object leaves the control not assessed. */
  needs?: string;
}

/** Stands for every missing, changed or unmanaged object among a control's checks. */
export const DRIFT = '(drift)';

export interface PackControl {
  id: string;
  /** Its ids in other editions and indexes. */
  also?: readonly string[];
  title: string;
  /** The built-in and pack checks whose findings bear on it. With none, it is never assessed. */
  checks?: readonly string[];
  /** Only findings about objects of these types count, or about the rules of such firewalls. */
  on?: readonly string[];
  /**
   * What its checks can show. Default: whether it passes or fails.
   * - `failure`: that it fails. Without findings there is only evidence.
   * - `evidence`: neither. A person decides.
   * - `absence`: that it passes, because there is nothing to authorise. Otherwise it needs the site's list.
   */
  shows?: 'failure' | 'evidence' | 'absence';
  /** Why driftwall cannot settle it. */
  reason?: string;
}

export interface Pack {
  title: string;
  kinds: readonly PlatformKind[];
  controls: readonly PackControl[];
}
