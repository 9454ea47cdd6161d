import type { Target } from '../../api/app.ts';
import { resolvePort } from '../../api/ports.ts';
import { mainContainer, templateOf } from '../../api/target.ts';
import { isWorkload } from '../../kube/kinds.ts';
import type { Container, KubeObject, Service, ServicePort } from '../../kube/objects.ts';
import type { AdoptedApp } from './folder.ts';
import { pathOf, workloadsBehind } from './objects.ts';

export type TargetType = 'workload' | 'service' | 'port';

/** A part of an adopted app that a fault can be tried on. */
export interface AdoptedTarget {
  /** Such as `shop/Deployment/web`, `shop/Service/web` or `shop/Service/web:80`. */
  path: string;
  /** A short name that no other target of its type has. */
  label: string;
  namespace: string;
  target: Target;
}

/** The container that listens on the port is the one that declares it, or else the one that is probed there. */
export function containerAt(workload: KubeObject, port: number): Container | undefined {
  const template = templateOf(workload);
  const { containers } = template.spec;
  const { kind, metadata } = workload;
  return (
    containers.find(({ ports }) => ports?.some(({ containerPort }) => containerPort === port)) ??
    containers.find(({ readinessProbe: probe }) => (probe?.httpGet ?? probe?.tcpSocket)?.port === port) ??
    mainContainer(template, { kind, name: metadata.name } as Target, metadata.name)
  );
}

export function targetOf(workload: KubeObject, service: Service, servicePort: ServicePort): Target {
  const port = resolvePort(servicePort, templateOf(workload)) ?? servicePort.port;
  return {
    kind: workload.kind as Target['kind'],
    name: workload.metadata.name,
    container: containerAt(workload, port)?.name,
    service: service.metadata.name,
    port,
    servicePort: servicePort.port,
  };
}

const isHeadless = (service: Service): boolean => service.spec.clusterIP === 'None';

/** The workloads, Services or ports that a check reaches. A workload's Service is one with a ClusterIP, if it has one. */
export function targetsOf(
  { objects, ports }: Pick<AdoptedApp, 'objects' | 'ports'>,
  type: TargetType,
): AdoptedTarget[] {
  const found = ports
    .toSorted((a, b) => Number(isHeadless(a.service)) - Number(isHeadless(b.service)))
    .flatMap(({ service, port }) =>
      workloadsBehind(service, objects).map((workload) => {
        const object = type === 'workload' ? workload : service;
        const { name, namespace = '' } = object.metadata;
        const path = pathOf(object) + (type === 'port' ? `:${port.port}` : '');
        // The labels come from the manifests alone, so that an edit to the checks changes no scenario's id.
        const twins = objects.filter((other) => other !== object && other.metadata.name === name);
        const words = [
          twins.some((other) => other.kind === object.kind) && namespace,
          type === 'workload' && twins.some((other) => other.kind !== object.kind && isWorkload(other)) && object.kind,
          name,
          type === 'port' && (service.spec.ports?.length ?? 0) > 1 && port.port,
        ];
        const label = words.filter(Boolean).join('-').toLowerCase().replaceAll('.', '-');
        return { path, label, namespace, target: targetOf(workload, service, port) };
      }),
    );
  return found.filter(({ path }, index) => found.findIndex((other) => other.path === path) === index);
}
