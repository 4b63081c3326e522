/** A format-4 state from attributes by address. `tainted: true` among them marks the instance. */
export function stateOf(resources) {
  return {
    version: 4,
    terraform_version: '1.5.7',
    serial: 1,
    lineage: 'test',
    resources: Object.entries(resources).map(([address, { tainted, ...attributes }]) => {
      const [type, name] = address.split('.').slice(-2);
      return {
        mode: address.startsWith('data.') ? 'data' : 'managed',
        type,
        name,
        provider: `provider["registry.terraform.io/vmware/${type.split('_')[0]}"]`,
        instances: [{ schema_version: 0, attributes, ...(tainted && { status: 'tainted' }) }],
      };
    }),
  };
}

/** Each finding in a line: its kind or check, its address or else its object's name, and what changed. */
export function linesOf(findings) {
  return findings
    .map(({ kind, check, address, object, changes = [] }) =>
      [check ?? kind, address ?? object?.name, ...changes.map(({ attribute }) => attribute)].filter(Boolean).join(' '),
    )
    .sort();
}

/** Wraps a simulator so that it gives `reply` to the requests whose path and query match. */
export function answering(pattern, reply) {
  return (simulator) => (request) =>
    pattern.test(request.url.pathname + request.url.search) ? reply : simulator(request);
}

/** Wraps a simulator so that each request lands in `requests`. */
export function recording(requests) {
  return (simulator) => (request) => {
    requests.push(request);
    return simulator(request);
  };
}
