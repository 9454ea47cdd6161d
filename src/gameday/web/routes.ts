import { readFile } from 'node:fs/promises';
import { type Context, Hono } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import { z } from 'zod';
import { kubeconfigText } from '../../cluster/kubeconfig.ts';
import { debriefHtml } from '../../debrief/html.ts';
import { exit, messageOf, Problem } from '../../util/problem.ts';
import type { GameDay } from '../event/game-day.ts';
import { hintFor, verifyFor } from '../team/actions.ts';
import { debriefFrom } from '../team/summary.ts';
import { refusal, type Team } from '../team/team.ts';
import type { Pass } from './authenticate.ts';
import { controlShape, obey } from './controls.ts';
import { resultsCsv, resultsHtml } from './results.ts';
import { debriefsOf, facilitatorView, linksOf, scoreboardView, teamView } from './views.ts';

type Visit = Context<{ Bindings: Pass }>;

export interface Serving {
  /** The address that links are made from. */
  base(): string;
  /** For kubectl, which must trust this server. */
  certificate?: string;
  revoke(token: string): void;
}

const limits = { bodyBytes: 32_768, diagnosis: 5000 };

const page = `<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<title>faultdrill</title><link rel="icon" href="data:,"><link rel="stylesheet" href="xterm.css"><link rel="stylesheet" href="pages.css">
<body><noscript>This page needs JavaScript.</noscript><script type="module" src="pages.js"></script></body></html>`;

const built = new URL('dist/pages/', import.meta.resolve('faultdrill/package.json'));

/** Every route is behind the door, which has already matched the token to the role in the path. */
export function routesOf(event: GameDay, { base, certificate, revoke }: Serving) {
  const app = new Hono<{ Bindings: Pass }>();
  const teamOf = (visit: Visit) => visit.env.team as Team;
  const body = async <T>(visit: Visit, shape: z.ZodType<T>): Promise<T> =>
    shape.parse(JSON.parse((await visit.req.text()) || '{}'));
  const debrief = (visit: Visit, team?: Team) => {
    const round = Number(visit.req.param('round'));
    const log = team && debriefsOf(event, team).includes(round) && team.logOf(round - 1);
    if (!log) throw refusal('That debrief opens when the round is solved or over.');
    return visit.html(debriefHtml(debriefFrom(log)));
  };
  const download = (visit: Visit, name: string, type: string, text: string) =>
    visit.body(text, 200, {
      'content-type': `${type}; charset=utf-8`,
      'content-disposition': `attachment; filename="${name}"`,
    });

  app.use(
    bodyLimit({ maxSize: limits.bodyBytes, onError: (visit) => visit.json({ error: 'That is too long.' }, 413) }),
  );
  app.onError((error, visit) => {
    if (error instanceof z.ZodError) return visit.json({ error: z.prettifyError(error) }, 400);
    if (error instanceof SyntaxError) return visit.json({ error: 'The body is not JSON.' }, 400);
    if (error instanceof Problem && error.status === exit.usage)
      return visit.json({ error: `${error.message} ${error.next}`.trim() }, 409);
    // What went wrong may name the fault, or a path on this machine.
    return visit.json(
      {
        error: visit.env.team
          ? 'Your cluster did not answer. Try again, or ask your facilitator for a reset.'
          : messageOf(error),
      },
      502,
    );
  });

  app.get('/:role/:token', (visit) => visit.redirect(`${visit.env.token}/`));
  app.get('/:role/:token/', (visit) => visit.html(page));
  for (const [name, type] of Object.entries({ 'pages.js': 'javascript', 'pages.css': 'css', 'xterm.css': 'css' })) {
    app.get(`/:role/:token/${name}`, async (visit) =>
      visit.body(await readFile(new URL(name, built), 'utf8'), 200, { 'content-type': `text/${type}; charset=utf-8` }),
    );
  }

  app.get('/scoreboard/:token/state', (visit) => visit.json(scoreboardView(event)));

  app.get('/team/:token/state', (visit) => visit.json(teamView(event, teamOf(visit))));
  app.get('/team/:token/debrief/:round', (visit) => debrief(visit, teamOf(visit)));
  app.post('/team/:token/verify', async (visit) => visit.json(await verifyFor(event, teamOf(visit))));
  app.post('/team/:token/hint', async (visit) => {
    const terms = await body(visit, z.object({ agreed: z.number().optional(), taken: z.number().optional() }));
    return visit.json(await hintFor(event, teamOf(visit), terms));
  });
  app.post('/team/:token/diagnosis', async (visit) => {
    const { text } = await body(visit, z.object({ text: z.string().max(limits.diagnosis) }));
    if (event.isOver) throw refusal('The round is over.');
    teamOf(visit).play.diagnosis = text;
    await event.save();
    return visit.json({});
  });
  app.get('/team/:token/kubeconfig', (visit) => {
    const namespace = teamOf(visit).drill?.context.namespace;
    if (!namespace) throw refusal('Your drill is still being set up.');
    // kubectl sends no credentials over plain HTTP, so the token is in the address.
    const cluster = {
      server: `${visit.env.base}/team/${visit.env.token}/kube`,
      'certificate-authority-data': certificate && btoa(certificate),
    };
    return download(
      visit,
      'kubeconfig.yaml',
      'application/yaml',
      kubeconfigText({ clusters: [{ cluster }], users: [{ user: { token: 'in-the-address' } }] }, namespace),
    );
  });

  app.get('/facilitator/:token/state', (visit) => {
    event.observe();
    return visit.json(facilitatorView(event, base()));
  });
  app.post('/facilitator/:token/control', async (visit) => {
    await obey(event, await body(visit, controlShape), revoke);
    await event.save();
    return visit.json(linksOf(event, base()));
  });
  app.get('/facilitator/:token/debrief/:team/:round', (visit) =>
    debrief(visit, event.teams[Number(visit.req.param('team'))]),
  );
  app.get('/facilitator/:token/results', (visit) => visit.html(resultsHtml(event)));
  app.get('/facilitator/:token/results.html', (visit) =>
    download(visit, 'results.html', 'text/html', resultsHtml(event)),
  );
  app.get('/facilitator/:token/results.csv', (visit) =>
    download(visit, 'results.csv', 'text/csv', `\ufeff${resultsCsv(event)}`),
  );
  return app;
}
