// Lists of ports that the API server refuses.
import type { Rule } from '../finding.ts';
import { type Field, variablePattern } from '../model/field.ts';
import type { Manifest } from '../model/manifest.ts';
import { isExternalManifest, isHeadlessManifest } from '../model/service.ts';
import { protocolOf, type Workload } from '../model/workload.ts';

type Refuse = (at: Field, problem: string, fix: string) => void;

export const portLists: Rule = (graph, report) => {
  const refuseIn =
    (manifest: Manifest): Refuse =>
    (at, problem, fix) =>
      report('invalid-ports', 'error', manifest, at, `${problem}, so the API server refuses it. ${fix}`);
  const nodePorts = new Map<string, Manifest>();
  for (const service of graph.ofKind('Service')) {
    checkService(service, refuseIn(service));
    for (const entry of service.root.all('spec.ports.*').filter((each) => each.at('nodePort').port)) {
      const at = entry.at('nodePort');
      const other = nodePorts.get(`${at.port}`) ?? service;
      nodePorts.set(`${at.port}`, other);
      if (other.name !== service.name)
        refuseIn(service)(
          at,
          `Service ${other.name} has the nodePort ${at.port} too`,
          'Choose another, or leave it out.',
        );
      else if (Number(at.port) < 30000 || Number(at.port) > 32767)
        report(
          'invalid-ports',
          'warning',
          service,
          at,
          `The nodePort ${at.port} is outside 30000 to 32767, so the API server refuses it unless its range was changed. Choose one in that range.`,
        );
    }
  }
  for (const workload of graph.workloads) checkPod(workload, refuseIn(workload.manifest));
  for (const policy of graph.ofKind('NetworkPolicy')) {
    for (const entry of policy.root.all('spec.ingress|egress.*.ports.*')) {
      checkPortName(entry.at('port'), refuseIn(policy));
      const [{ port }, end] = [entry.at('port'), entry.at('endPort')];
      if (end.port && !(typeof port === 'number' && port <= Number(end.port)))
        refuseIn(policy)(
          end,
          `The range ends at ${end.port} and does not begin with a lower number`,
          'Correct port or endPort.',
        );
    }
  }
  for (const ingress of graph.ofKind('Ingress')) {
    for (const port of ['defaultBackend', 'rules.*.http.paths.*.backend'].flatMap((at) =>
      ingress.root.all(`spec.${at}.service.port`),
    ))
      if (port.at('name').text && port.at('number').port)
        refuseIn(ingress)(port, 'The port has both a name and a number', 'Remove one of them.');
  }
  for (const gateway of graph.ofKind('Gateway'))
    for (const at of repeats(gateway.root.all('spec.listeners.*.name'), ({ text }) => text))
      refuseIn(gateway)(at, `Two listeners are called "${at.text}"`, 'Give each its own name.');
};

/** The items whose key an earlier item has too. */
function repeats(fields: Field[], keyOf: (field: Field) => string | undefined): Field[] {
  const seen = new Set<string>();
  return fields.filter((field) => {
    const key = keyOf(field);
    return key !== undefined && (seen.has(key) || !seen.add(key));
  });
}

const numberAndProtocol = (key: string) => (entry: Field) =>
  entry.at(key).port === undefined ? undefined : `${entry.at(key).port}/${protocolOf(entry)}`;

function checkService(service: Manifest, refuse: Refuse): void {
  const spec = service.root.at('spec');
  const entries = spec.all('ports.*').filter(({ keys }) => keys.length > 0);
  // A patch has no selector, and need not repeat the ports.
  const needsPorts = spec.has('selector') && !isHeadlessManifest(service) && !isExternalManifest(service);
  if (
    needsPorts &&
    spec.at('ports').items.length === 0 &&
    !spec.at('ports').keys.length &&
    !spec.keys.some((key) => key !== 'ports' && /^ports?$/i.test(key))
  )
    refuse(spec.at('ports'), 'The Service has no port', 'Add one, or set clusterIP to None.');
  for (const entry of entries) {
    const name = entry.at('name');
    if (!entry.keys.some((key) => /^port$/i.test(key)))
      refuse(entry, 'An entry of ports has no `port`', 'Add it, or join the entry to the one above.');
    if (!name.text && entries.length > 1)
      refuse(entry, 'The Service has several ports, and this one has no name', 'Name it.');
    if (name.text && !variablePattern.test(name.text) && !/^[a-z\d]([a-z\d-]{0,61}[a-z\d])?$/.test(name.text))
      refuse(name, `A port is called "${name.text}"`, 'Use up to 63 lower-case letters, digits and inner hyphens.');
    checkPortName(entry.at('targetPort'), refuse);
    if (entry.at('nodePort').port && (spec.at('type').text ?? (spec.has('selector') && 'ClusterIP')) === 'ClusterIP')
      refuse(
        entry.at('nodePort'),
        'A Service of type ClusterIP has a nodePort',
        'Remove it, or set the type to NodePort.',
      );
  }
  checkNamesDiffer(entries, refuse);
  for (const key of ['port', 'nodePort'])
    for (const entry of repeats(entries, numberAndProtocol(key)))
      refuse(
        entry.at(key),
        `Two entries have the ${key} ${numberAndProtocol(key)(entry)}`,
        'Remove one, or give it another number.',
      );
}

function checkPod({ template, containers }: Workload, refuse: Refuse): void {
  const all = containers.map(({ field }) => field.all('ports.*').filter(({ keys }) => keys.length > 0));
  for (const entries of all) checkNamesDiffer(entries, refuse);
  for (const entry of all.flat()) {
    const [own, host] = [entry.at('containerPort'), entry.at('hostPort')];
    if (entry.at('name').text) checkPortName(entry.at('name'), refuse, true);
    if (entry.keys.every((key) => ['name', 'protocol', 'hostPort', 'port'].includes(key)))
      refuse(entry, 'An entry of ports has no containerPort', 'Add it, or join the entry to the one above.');
    if (template.at('spec', 'hostNetwork').value === true && host.port && own.port && host.port !== own.port)
      refuse(host, "The pod uses the node's network, and hostPort differs from containerPort", 'Make them equal.');
  }
  const onHost = (entry: Field) => numberAndProtocol('hostPort')(entry)?.concat(entry.at('hostIP').text ?? '');
  for (const entry of repeats(all.flat(), onHost))
    refuse(
      entry.at('hostPort'),
      `Two ports have the hostPort ${entry.at('hostPort').port}`,
      'Give one another number.',
    );
}

function checkNamesDiffer(entries: Field[], refuse: Refuse): void {
  for (const entry of repeats(entries, (each) => each.at('name').text || undefined))
    refuse(entry.at('name'), `Two ports are called "${entry.at('name').text}"`, 'Give each its own name.');
}

/** The name of a container's port is an IANA service name. A number in its place is checked by the `fields` rule. */
function checkPortName(at: Field, refuse: Refuse, mustBeName = false): void {
  const name = mustBeName ? at.value : at.port;
  if (typeof name !== 'string' || typeof at.value !== 'string' || variablePattern.test(name) || name.includes('{{'))
    return;
  if (name.length <= 15 && /^[a-z\d]+(-[a-z\d]+)*$/.test(name) && /[a-z]/.test(name)) return;
  refuse(
    at,
    `A container's port cannot be called "${name}"`,
    'Use up to 15 lower-case letters, digits and single hyphens.',
  );
}
