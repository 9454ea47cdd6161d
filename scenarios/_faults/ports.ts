import type { App, ScenarioParams } from 'faultdrill';
import {
  commandsFor,
  type DrillContext,
  type Fault,
  lines,
  liveService,
  type PodTemplate,
  requires,
  resolveTarget,
  type ServicePort,
  sendsToClosedPort,
} from 'faultdrill';
import { docsAt, podsAndEndpoints } from '../_shared/hints.ts';
import { healthyManifests } from '../_shared/requirements.ts';
import { noEndpoints, refused } from '../_shared/symptoms.ts';
import type { LibraryFault, PortableFault } from './portable.ts';
import { otherPort } from './typo.ts';

interface Mistake extends Pick<Fault, 'present' | 'symptoms'> {
  /** The fields of the Service's port that are wrong. */
  wrong: Partial<ServicePort>;
  /** What the second hint says to compare. */
  compare: string;
  /** A sentence that names the mistake. */
  cause: string;
  prevention: string;
}

function portFault(
  app: App,
  params: ScenarioParams,
  { wrong, compare, cause, prevention, ...shown }: Mistake,
): LibraryFault {
  const { kind, name, service, servicePort, port } = resolveTarget(app);
  const { kubectl, workload, patchPort } = commandsFor(params, app);
  const right = { protocol: 'TCP', targetPort: servicePort, ...healthyManifests(app).targetServicePort() };
  const fields = Object.keys(wrong) as ('port' | 'protocol' | 'targetPort')[];
  return {
    ...shown,
    hop: 'service',
    culprits: [{ kind: 'Service', name: service }],
    spoilers: /target ?port/i,
    // Without its own value, the targetPort would follow a change of the port.
    breakManifests: (manifests) =>
      void Object.assign(manifests.targetServicePort(), { targetPort: right.targetPort }, wrong),
    symptom: `Service ${service} did not reach its ready pods`,
    hints: [
      {
        text: `Callers connect to port ${servicePort} of Service ${service}. See whether the pods of ${kind} ${name} are Ready, and read all that the Service says about that port.`,
        ...podsAndEndpoints(app, params),
      },
      {
        text: `The selector is right, so look at the ports. ${compare}`,
        run: lines(`${kubectl} describe service ${service} | grep Port`, `${kubectl} describe ${workload} | grep Port`),
      },
      { text: `${cause} The app listens on ${right.protocol} port ${port}.` },
    ],
    fixes: [
      {
        title: `Correct the ${fields.join(' and ')} in Service ${service}`,
        run: patchPort(Object.fromEntries(fields.map((field) => [field, right[field]]))),
        tradeoff: 'It takes effect at once, and neither the app nor its callers have to change.',
      },
    ],
    shortcuts: [],
    lesson: {
      cause,
      blindSpot: `The pods of ${name} stayed Ready, because the kubelet probes a pod at its own address and never through a Service.`,
      prevention: `${prevention} After each deploy, run \`faultdrill check ${params.namespace}/${service}\`.`,
      docs: docsAt('concepts/services-networking/service'),
    },
  };
}

/** The target's Service sends to this port, on which nothing listens. */
export function closedPortFault(app: App, params: ScenarioParams, targetPort: number): LibraryFault {
  const { service, name } = resolveTarget(app);
  return portFault(app, params, {
    wrong: { targetPort },
    present: sendsToClosedPort,
    symptoms: refused,
    compare: 'Ready endpoints that refuse a connection mean that nothing listens on the targetPort.',
    cause: `Service ${service} sent its traffic to port ${targetPort}, on which no container of ${name} listens.`,
    prevention: "Name the container's port, and use that name as the targetPort.",
  });
}

/** The target's Service sends to this name, which no container declares. */
export function portNameFault(app: App, params: ScenarioParams, targetPort: string): LibraryFault {
  const { service, name, port } = resolveTarget(app);
  const { kubectl, workload } = commandsFor(params, app);
  const hasOtherPorts = (healthyManifests(app).get('Service').spec.ports?.length ?? 0) > 1;
  const fault = portFault(app, params, {
    wrong: { targetPort },
    present: sendsToClosedPort,
    symptoms: noEndpoints,
    compare: `The EndpointSlice lists the pods, but in its PORTS column ${hasOtherPorts ? `port ${port} is missing` : 'there is no port'}.`,
    cause: `The targetPort of Service ${service} was the name ${targetPort}, which no container of ${name} declares.`,
    prevention: 'Before you rename a port, run `faultdrill refs` to find all that refers to it.',
  });
  return {
    ...fault,
    spoilers: /named port|port name|target ?port/i,
    hints: [
      fault.hints[0],
      {
        text: fault.hints[1].text,
        run: `${kubectl} get endpointslices -l kubernetes.io/service-name=${service}`,
        shows: hasOtherPorts ? /IPv4 +\S+ +\d/ : /<unset> +\d/,
      },
      {
        text: `The Service's targetPort is the name "${targetPort}". Kubernetes looks for that name among the container ports of each pod. A pod that has no port with that name gets no traffic.`,
        run: lines(
          `${kubectl} get service ${service} -o jsonpath='{.spec.ports}{"\\n"}'`,
          `${kubectl} get ${workload} -o jsonpath='{..containers[*].ports}{"\\n"}'`,
        ),
        shows: new RegExp(`"targetPort":"${targetPort}"`),
      },
    ],
    lesson: {
      ...fault.lesson,
      blindSpot:
        'The API server checks that a port name is valid, but not that any pod declares it. The pods stay Ready and selected, so the EndpointSlice still lists their addresses. Only the port is missing from it, and that is easy to overlook.',
    },
  };
}

const lacksPort = (wanted: number, wantedProtocol: string) => async (context: DrillContext) =>
  !(await liveService(context))?.spec.ports?.some(
    ({ port, protocol }) => port === wanted && protocol === wantedProtocol,
  );

/** The target's Service offers its port for the other one of TCP and UDP. */
export function protocolFault(app: App, params: ScenarioParams): LibraryFault {
  const { service, servicePort } = resolveTarget(app);
  const { protocol: right = 'TCP' } = healthyManifests(app).targetServicePort();
  const protocol = right === 'TCP' ? 'UDP' : 'TCP';
  const lost = ['timed out', 'unreachable'];
  const fault = portFault(app, params, {
    wrong: { protocol },
    present: lacksPort(servicePort, right),
    symptoms: { endpoints: 'passes', 'cluster-ip': lost, callers: lost },
    compare: 'A port has a protocol as well as a number, and both must match.',
    cause: `Service ${service} offered port ${servicePort} for ${protocol}, but its callers use ${right}. So kube-proxy had no rule for their packets.`,
    prevention: 'Run `faultdrill lint` on the manifests, which compares the protocols of a Service and its containers.',
  });
  return { ...fault, spoilers: /\budp\b|protocol/i };
}

type Make = (app: App, params: ScenarioParams, template: PodTemplate) => LibraryFault;

const onPort = (id: string, level: PortableFault['level'], make: Make): PortableFault => ({
  ...{ id, level, topics: ['services', 'networking'], target: 'port', layer: 'port' },
  make(app, params) {
    const healthy = healthyManifests(app);
    requires(
      healthy.get('Service').spec.clusterIP !== 'None',
      'a Service with a ClusterIP, because callers of a headless one choose the port',
    );
    requires((healthy.targetServicePort().protocol ?? 'TCP') === 'TCP', 'a TCP port');
    const { kind, name } = app.target;
    return { ...make(app, params, healthy.template()), repairs: [{ kind, name }] };
  },
});

export const wrongTargetPort = onPort('wrong-target-port', 'beginner', (app, params, template) =>
  closedPortFault(app, params, otherPort(app.target.port, template, params.draw)),
);

export const unknownPortName = onPort('unknown-port-name', 'intermediate', (app, params, template) => {
  const unused = ['app-port', 'main-port', 'server-port'].filter((each) => !JSON.stringify(template).includes(each));
  return portNameFault(app, params, params.draw.shuffle('port name', unused)[0] ?? 'old-port');
});

export const wrongServicePort = onPort('wrong-service-port', 'beginner', (app, params, template) => {
  const { service, servicePort } = resolveTarget(app);
  const port = otherPort(servicePort, template, params.draw);
  return portFault(app, params, {
    wrong: { port },
    present: lacksPort(servicePort, 'TCP'),
    symptoms: { 'cluster-ip': 'fails' },
    compare: 'A ClusterIP answers only on the ports that its Service lists.',
    cause: `Service ${service} offered port ${port}, but its callers connect to port ${servicePort}.`,
    prevention: 'To change the port of a Service, offer both ports until every caller has moved.',
  });
});

export const wrongProtocol = onPort('wrong-protocol', 'intermediate', protocolFault);
