import { commandsFor, type FaultMaker, isKind, lines, liveContainer, requires, resolveTarget } from 'faultdrill';
import { docsAt } from '../_shared/hints.ts';
import { stillBroken, workaround } from '../_shared/shortcuts.ts';

const annotation = 'kubernetes.io/ingress.class';

export const fault: FaultMaker = (app, params) => {
  const { service } = resolveTarget(app);
  const { kubectl, patch } = commandsFor(params, app);
  const name = app.manifests.find((object) => isKind(object, 'Ingress'))?.metadata.name;
  requires(name, 'an Ingress');
  const wrong = params.draw.pick('class', ['nginx', 'haproxy', 'alb']);
  const withoutFilter = `${kubectl} get deployment traefik -o yaml | sed 's/ingressclass=.*/ingressclass=${wrong}/' | ${kubectl} replace -f -`;

  return {
    id: 'ingress-class',
    hop: 'ingress',
    culprits: [{ kind: 'Ingress', name }],
    spoilers: /\bclass(?!$)/i,

    breakManifests: (manifests) =>
      void Object.assign(manifests.get('Ingress', name).metadata, { annotations: { [annotation]: wrong } }),
    async present(context) {
      const [live, controller] = await Promise.all([
        context.kube.get('Ingress', name),
        liveContainer(context, 'traefik'),
      ]);
      return !controller?.args?.some((flag) =>
        flag.endsWith(`ingressclass=${live?.metadata.annotations?.[annotation]}`),
      );
    },
    symptom: 'the controller had no route for the site',
    symptoms: { ingress: ['HTTP 404'] },

    hints: [
      {
        text: "The 404 comes from the controller, not from the site. See whether the controller's log has anything to say about this Ingress.",
        run: `${kubectl} logs deployment/traefik --tail 5`,
        shows: / 404 /,
      },
      {
        text: 'There is no error, so the controller has not even tried to use it. A cluster can have several controllers, and each takes only the Ingresses that are meant for it. Compare what the two sides say.',
        run: lines(
          `${kubectl} describe ingress ${name} | grep -i class`,
          `${kubectl} describe deployment traefik | grep -i class`,
        ),
        shows: new RegExp(wrong),
      },
      {
        text: `The Ingress asks for the class ${wrong}, which the old cluster had. This controller serves ${params.ingressClass}. It may read only its own namespace, and so no IngressClass. That is why it goes by the annotation, and not by spec.ingressClassName.`,
      },
    ],

    fixes: [
      {
        title: "Give the Ingress this controller's class",
        run: `${kubectl} annotate ingress ${name} --overwrite ${annotation}=${params.ingressClass}`,
        tradeoff: 'Check the other annotations too in real life, because each controller ignores those of the others.',
      },
    ],
    shortcuts: [
      stillBroken('open a NodePort beside it', patch(`service/${service}`, { spec: { type: 'NodePort' } }), 'ingress'),
      workaround("change the controller's class", withoutFilter, 'kept'),
    ],

    lesson: {
      cause: `The Ingress asked for the class ${wrong}, and no controller in this cluster served that.`,
      blindSpot:
        'The API server accepts any class. A controller ignores the Ingresses of other classes on purpose, so it logs nothing.',
      prevention:
        'Keep the class with the values for each cluster, and send a request through the Ingress after each deploy.',
      docs: docsAt('concepts/services-networking/ingress-controllers'),
    },
  };
};
