import { z } from 'zod';
import { kubeconfigText } from '../../cluster/kubeconfig.ts';
import { withHidden } from '../../drill/changes/secrets.ts';
import { readOutage } from '../../drill/store/outage.ts';
import type { GameDay } from '../event/game-day.ts';
import { attemptIn, newToken } from '../event/state.ts';
import { notAllowed } from '../not-allowed.ts';
import { requestHint, requestVerify } from '../team/actions.ts';
import { editSchema, SharedText } from '../team/shared-text.ts';
import type { Team } from '../team/team.ts';
import { tokenUserPrefix } from './authenticate.ts';
import { bodyOf, download, type RouteContext, type Routes } from './route-helpers.ts';
import { teamView } from './views.ts';

export function addTeamRoutes(app: Routes, event: GameDay, certificates?: string): void {
  const teamOf = (context: RouteContext) => context.env.team as Team;

  app.get('/team/:token/state', (context) => context.json(teamView(event, teamOf(context))));
  app.post('/team/:token/verify', async (context) => context.json(await requestVerify(event, teamOf(context))));
  app.post('/team/:token/hint', async (context) => {
    const accepted = await bodyOf(context, z.object({ agreed: z.number().optional(), taken: z.number().optional() }));
    return context.json(await requestHint(event, teamOf(context), accepted));
  });
  app.post('/team/:token/shell', (context) => {
    const id = teamOf(context).terminal.shells.reserve();
    if (!id) throw notAllowed('All shells of your team are in use.', 'Type `exit` in one, or share it.');
    return context.json({ id });
  });

  // With `round`, counted from 1, a text that was being typed when that round ended is still taken.
  app.post('/team/:token/diagnosis', async (context) => {
    const reached = z
      .int()
      .min(1)
      .max(event.round + 1);
    const { round } = await bodyOf(context, z.object({ round: reached.optional() }));
    if (event.isOver && round === undefined) throw notAllowed('The round is over.');
    const { record, drillOptions } = teamOf(context);
    const diagnosis = new SharedText(attemptIn(record, round === undefined ? event.round : round - 1), 'diagnosis');
    // A diagnosis goes into the debrief and the results, which are passed on.
    const secrets = readOutage(drillOptions.directory)?.secrets ?? [];
    const text = diagnosis.edit(await bodyOf(context, editSchema), (whole) => withHidden(whole, secrets));
    await event.save();
    return context.json({ text });
  });

  app.post('/team/:token/:group/:action', async (context) => {
    const action = event.kind.actions[`${context.req.param('group')}/${context.req.param('action')}`];
    if (!action) throw notAllowed('That cannot be done in this round.');
    const answer = await action(teamOf(context), await bodyOf(context, z.unknown()));
    await event.save();
    return context.json(answer);
  });

  app.get('/team/:token/kubeconfig', async (context) => {
    const { drill, record } = teamOf(context);
    if (!drill) throw notAllowed('Your drill is still being set up.');
    record.kubeToken ??= newToken();
    const [token, { baseUrl }] = [record.kubeToken, context.env];
    await event.save();
    // kubectl sends no credentials over plain HTTP, so the token is in the URL.
    const cluster = {
      server: `${baseUrl}/team/${token}/kube`,
      'certificate-authority-data': certificates && btoa(certificates),
    };
    const user = baseUrl.startsWith('https:') ? { token } : { as: tokenUserPrefix + token };
    const text = kubeconfigText({ clusters: [{ cluster }], users: [{ user }] }, drill.context.namespace);
    return download(context, 'kubeconfig.yaml', 'application/yaml', text);
  });
}
