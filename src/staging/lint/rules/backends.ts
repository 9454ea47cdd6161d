import type { Rule } from '../finding.ts';
import { backendsOf, isExternal, matchesBackend, routeKinds, servicePortsOf } from '../model/service.ts';
import { resolvePort } from '../model/workload.ts';

export const backends: Rule = (graph, report) => {
  for (const manifest of graph.ofKind(...routeKinds)) {
    for (const backend of backendsOf(manifest)) {
      const { service: name, namespace, port, route, field } = backend;
      const services = graph.named('Service', namespace, name);
      const [service] = services;
      if (!service) {
        report(
          'ingress-backend',
          'warning',
          manifest,
          field,
          `It sends ${route} to Service ${name}, but these files have no such Service in that namespace. Correct the name, or lint that Service too.`,
        );
        continue;
      }
      const servicePorts = services.flatMap(servicePortsOf);
      if (
        port === undefined ||
        services.some(isExternal) ||
        servicePorts.some((servicePort) => matchesBackend(servicePort, backend))
      )
        continue;
      const intended = servicePorts.find(
        ({ target, protocol }) =>
          target === port ||
          graph.selectedByService(service).some((workload) => resolvePort(workload, target, protocol) === port),
      );
      const offered =
        servicePorts.map((each) => (each.name ? `${each.port} (${each.name})` : each.port)).join(', ') || 'none';
      const fix = intended ? `That is the pod's port. Use the Service's port, ${intended.port}.` : 'Use one of those.';
      report(
        'ingress-backend',
        'error',
        manifest,
        field,
        `It sends ${route} to port ${JSON.stringify(port)} of Service ${name}, whose ports are: ${offered}. ${fix}`,
      );
    }
  }
};
