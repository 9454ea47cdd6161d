import type { Rule } from '../finding.ts';
import { describePorts, handlerPortsOf, matchesPort } from '../model/workload.ts';

export const probePorts: Rule = (graph, report) => {
  for (const { manifest, containers, ports } of graph.workloads) {
    for (const container of containers) {
      // A container with no image and no ports is a kustomize patch. Its ports are in another file.
      if (container.field.at('image').value === undefined && container.ports.length === 0) continue;
      for (const { handlerName, field, port } of handlerPortsOf(container)) {
        if (container.ports.some((each) => matchesPort(each, port))) continue;
        const sibling = ports.find((each) => matchesPort(each, port));
        const problem = `The ${handlerName} of container ${container.name} connects to ${JSON.stringify(port)}, but the container declares ${describePorts(container.ports)}.`;
        if (typeof port === 'string') {
          const why = sibling
            ? ` Container ${sibling.container} has that name, but a probe can use only the port names of its own container.`
            : '';
          report('probe-port', 'error', manifest, field, `${problem}${why} Use a name that it declares, or a number.`);
        } else if (!sibling && container.ports.length > 0) {
          report('probe-port', 'warning', manifest, field, `${problem} Use a declared port, or declare this one.`);
        }
      }
    }
  }
};
