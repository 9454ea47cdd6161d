import type { Rule } from '../finding.ts';
import { configuredPorts } from '../model/listening.ts';
import { servicePortsOf } from '../model/service.ts';
import { describePorts, handlerPortsOf, matchesPort, valuesOf } from '../model/workload.ts';

export const probePorts: Rule = (graph, report) => {
  for (const workload of graph.workloads) {
    const { manifest, containers, ports } = workload;
    for (const container of containers) {
      for (const { handlerName, field, port } of handlerPortsOf(container)) {
        if (container.ports.some((each) => matchesPort(each, port))) continue;
        const sibling = ports.find((each) => matchesPort(each, port));
        const problem = `The ${handlerName} of container ${container.name} connects to ${JSON.stringify(port)}, but the container declares ${describePorts(container.ports)}.`;
        if (typeof port === 'string') {
          const why = sibling
            ? ` Container ${sibling.container} has that name, but a probe can use only the port names of its own container.`
            : '';
          report(
            'probe-port',
            'error',
            manifest,
            field,
            `${problem}${why} Use a name that it declares, or a number.`,
            valuesOf(container.ports),
          );
          continue;
        }
        if (sibling || container.ports.length === 0 || configuredPorts(graph)(workload).has(port)) continue;
        const servicePorts = graph.servicesOf(workload).flatMap(servicePortsOf);
        if (servicePorts.some(({ target }) => target === port)) continue;
        // Programs with several ports often have one more for their health, and do not declare it.
        const isServicePort = servicePorts.some((each) => each.port === port);
        const fix = isServicePort
          ? "That is the Service's port, and a probe goes to the pod. Use a declared port."
          : 'Use a declared port, or declare this one.';
        if (isServicePort || container.ports.length === 1)
          report('probe-port', 'warning', manifest, field, `${problem} ${fix}`, valuesOf(container.ports));
      }
    }
  }
};
