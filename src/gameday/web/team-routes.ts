import { z } from 'zod';
import { kubeconfigText } from '../../cluster/kubeconfig.ts';
import { withHidden } from '../../drill/changes/secrets.ts';
import { readOutage } from '../../drill/store/outage.ts';
import { handIn, pickFault, requireBreaking } from '../duel/breaking.ts';
import type { GameDay } from '../event/game-day.ts';
import { breakFields, newAttempt, newToken } from '../event/state.ts';
import { notAllowed } from '../not-allowed.ts';
import { requestHint, requestVerify } from '../team/actions.ts';
import { longestText, mergeEdit } from '../team/shared-text.ts';
import type { Team } from '../team/team.ts';
import { tokenUserPrefix } from './authenticate.ts';
import { bodyOf, download, type RouteContext, type Routes } from './route-helpers.ts';
import { teamView } from './views.ts';

const tooLong = `A text may have at most ${longestText} characters.`;

/** With `base`, the text that the edit began with, what teammates have written since is kept. */
const editSchema = z.object({ text: z.string().max(longestText, tooLong), base: z.string().optional() });

function applyEdit(current: string, { text, base = current }: z.infer<typeof editSchema>): string {
  const merged = mergeEdit(current, base, text);
  if (merged.length > longestText) throw notAllowed(`With your teammates' lines, this is too long. ${tooLong}`);
  return merged;
}

/** A diagnosis goes into the debrief and the results, which are passed on. */
function withoutSecrets({ drillOptions }: Team, { text, base }: z.infer<typeof editSchema>) {
  const secrets = readOutage(drillOptions.directory)?.secrets ?? [];
  return { text: withHidden(text, secrets), base: base && withHidden(base, secrets) };
}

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
    const { round, ...edit } = await bodyOf(context, editSchema.extend({ round: reached.optional() }));
    if (event.isOver && round === undefined) throw notAllowed('The round is over.');
    const [{ plays }, index] = [teamOf(context).record, round === undefined ? event.round : round - 1];
    const attempt = plays[index] ?? newAttempt();
    const text = applyEdit(attempt.diagnosis, withoutSecrets(teamOf(context), edit));
    plays[index] = Object.assign(attempt, { diagnosis: text });
    await event.save();
    return context.json({ text });
  });

  app.post('/team/:token/break/text', async (context) => {
    const { field, ...edit } = await bodyOf(context, editSchema.extend({ field: z.enum(breakFields) }));
    const { texts } = requireBreaking(event, teamOf(context)).recordOf(teamOf(context).record);
    const text = applyEdit(texts[field], edit);
    texts[field] = text;
    await event.save();
    return context.json({ text });
  });
  app.post('/team/:token/break/fault', async (context) => {
    await pickFault(event, teamOf(context), (await bodyOf(context, z.object({ fault: z.string() }))).fault);
    return context.json({});
  });
  app.post('/team/:token/break/hand-in', async (context) => {
    await handIn(event, teamOf(context));
    return context.json({});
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
