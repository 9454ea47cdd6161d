import type { Rule } from '../finding.ts';
import { describePorts, dialledIn, isPort } from '../pods.ts';

export const probePorts: Rule = (graph, say) => {
  for (const { item, containers, ports } of graph.pods) {
    for (const box of containers) {
      // Without an image it is a patch, and its ports are in another file.
      if (box.field.at('image').value === undefined && box.ports.length === 0) continue;
      for (const { what, field, port } of dialledIn(box)) {
        if (box.ports.some((each) => isPort(each, port))) continue;
        const sibling = ports.find((each) => isPort(each, port));
        const dials = `The ${what} of container ${box.name} dials ${JSON.stringify(port)}, but the container declares ${describePorts(box.ports)}.`;
        if (typeof port === 'string') {
          const why = sibling
            ? ` Container ${sibling.container} has that name, but a probe sees only its own container's.`
            : '';
          say('probe-port', 'error', item, field, `${dials}${why} Use a name that it declares, or a number.`);
        } else if (!sibling && box.ports.length > 0) {
          say('probe-port', 'warning', item, field, `${dials} Dial a declared port, or declare this one.`);
        }
      }
    }
  }
};
