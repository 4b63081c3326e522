export interface RenderOptions {
  /** For a terminal. */
  colour?: boolean;
  /** Folds nothing, and cuts no list short. */
  all?: boolean;
}
