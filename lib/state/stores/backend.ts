/** A file that may be a state, or the place of one that is locked before its first write. */
export interface Listed {
  /** As `State.uri`. */
  uri: string;
  /** The same for every spelling of one file. */
  identity: string;
  /** Changes whenever the content does. */
  version: string;
  size: number;
  /** Terraform's record of the lock, if one is held. Empty when the record cannot be read. */
  lock?: string;
  read(): Promise<Uint8Array>;
}

/** Where one source's states are kept. */
export interface StateBackend {
  /** Lists all that the source matches, or throws. */
  list(): Promise<Listed[]>;
  /** Lets go of connections. The store can be listed again afterwards. */
  close?(): void;
}
