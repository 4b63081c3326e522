/** One instance of a resource, the same whichever state format held it. */
export interface ResourceInstance {
  /** The `uri` of the state that holds it. */
  state: string;
  /** As `terraform state list` spells it. */
  address: string;
  mode: 'managed' | 'data';
  type: string;
  /** As a configuration names it: `nsxt`, `nsxt.prod` or `nsxt.by_site["east"]`. */
  provider: string;
  /** Nested like typed state. Leaves that came from flat state are strings. */
  attributes: Record<string, unknown>;
  /** Paths into `attributes` that Terraform marked sensitive. */
  sensitive: (string | number)[][];
  tainted: boolean;
  /** An older object that awaits deletion. It shares its address with the current one. */
  deposed: boolean;
}

export interface State {
  /** `s3://bucket/key`, or a local path, relative to the configuration's folder if its pattern was. */
  uri: string;
  instances: ResourceInstance[];
}

export interface StateProblem {
  /** The state's `uri`, or the pattern that could not be listed or matched nothing. */
  state: string;
  message: string;
}

/** What a plan says of one resource that it creates. Nothing else of a plan leaves the machine that reads it. */
export interface PlannedCreate {
  address: string;
  type: string;
  /** The object's name, where the plan knows it and does not mark it sensitive. */
  name?: string;
  /** What tells it from its namesakes, such as `namespace` or `vapp_name`, on the same terms. */
  place?: Record<string, string>;
  /** Such as `nsxt.prod`, where the plan's configuration tells. It never has the key of a provider `for_each`. */
  provider?: string;
}
