import type { Rule } from '../finding.ts';
import { resolve } from '../pods.ts';
import { backendsOf, isExternal, mappingsOf, offers, routeKinds } from '../services.ts';

export const backends: Rule = (graph, say) => {
  for (const item of graph.ofKind(...routeKinds)) {
    for (const backend of backendsOf(item)) {
      const { service: name, namespace, port, route, field } = backend;
      const services = graph.named('Service', namespace, name);
      const [service] = services;
      if (!service) {
        say(
          'ingress-backend',
          'warning',
          item,
          field,
          `It sends ${route} to Service ${name}, which is not in its namespace in these files. Correct the name, or lint that Service too.`,
        );
        continue;
      }
      const mappings = services.flatMap(mappingsOf);
      if (port === undefined || services.some(isExternal) || mappings.some((mapping) => offers(mapping, backend)))
        continue;
      const meant = mappings.find(
        ({ target, protocol }) =>
          target === port || graph.behind(service).some((pods) => resolve(pods, target, protocol) === port),
      );
      const offered =
        mappings.map((each) => (each.name ? `${each.port} (${each.name})` : each.port)).join(', ') || 'none';
      const fix = meant ? `That is the pod's port; use the Service's, ${meant.port}.` : 'Use one of those.';
      say(
        'ingress-backend',
        'error',
        item,
        field,
        `It sends ${route} to port ${JSON.stringify(port)} of Service ${name}, which offers ${offered}. ${fix}`,
      );
    }
  }
};
