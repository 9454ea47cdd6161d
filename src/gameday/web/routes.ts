import { readFile } from 'node:fs/promises';
import { type Context, Hono } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import { html } from 'hono/html';
import { z } from 'zod';
import { kubeconfigText } from '../../cluster/kubeconfig.ts';
import { debriefHtml } from '../../debrief/html.ts';
import { renderMarkup } from '../../debrief/markup.ts';
import { exit, messageOf, Problem } from '../../util/problem.ts';
import type { GameDay } from '../event/game-day.ts';
import { notAllowed } from '../not-allowed.ts';
import { requestHint, requestVerify } from '../team/actions.ts';
import { debriefFrom } from '../team/summary.ts';
import type { Team } from '../team/team.ts';
import type { Caller } from './authenticate.ts';
import { applyControl, controlSchema } from './controls.ts';
import { resultsCsv, resultsHtml } from './results.ts';
import { debriefsOf, facilitatorView, linksOf, scoreboardView, teamView } from './views.ts';

type RouteContext = Context<{ Bindings: Caller }>;

export interface RouteOptions {
  /** The URL that every link starts with. */
  baseUrl(): string;
  /** This server's TLS certificate. It is put in kubeconfigs, so that kubectl trusts the server. */
  certificate?: string;
  disconnect(token: string): void;
}

const limits = { bodyBytes: 32_768, diagnosis: 5000 };

const page = renderMarkup(html`<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<title>faultdrill</title><link rel="icon" href="data:,"><link rel="stylesheet" href="xterm.css"><link rel="stylesheet" href="pages.css">
<body><noscript>This page needs JavaScript.</noscript><script type="module" src="pages.js"></script></body></html>`);

const assetsFolder = new URL('dist/pages/', import.meta.resolve('faultdrill/package.json'));

/** A request reaches these routes only after `authenticate` has checked that its token belongs to the role in its path. */
export function createRoutes(event: GameDay, { baseUrl, certificate, disconnect }: RouteOptions) {
  const app = new Hono<{ Bindings: Caller }>();
  const teamOf = (context: RouteContext) => context.env.team as Team;
  const body = async <T>(context: RouteContext, schema: z.ZodType<T>): Promise<T> =>
    schema.parse(JSON.parse((await context.req.text()) || '{}'));
  const debrief = (context: RouteContext, team?: Team) => {
    const round = Number(context.req.param('round'));
    const log = team && debriefsOf(event, team).includes(round) && team.logOf(round - 1);
    if (!log) throw notAllowed('A debrief is available only after its round is solved or over.');
    return context.html(debriefHtml(debriefFrom(log)));
  };
  const download = (context: RouteContext, name: string, type: string, text: string) =>
    context.body(text, 200, {
      'content-type': `${type}; charset=utf-8`,
      'content-disposition': `attachment; filename="${name}"`,
    });

  app.use(
    bodyLimit({
      maxSize: limits.bodyBytes,
      onError: (context) => context.json({ error: 'The request is too large.' }, 413),
    }),
  );
  app.onError((error, context) => {
    if (error instanceof z.ZodError) return context.json({ error: z.prettifyError(error) }, 400);
    if (error instanceof SyntaxError) return context.json({ error: 'The body is not JSON.' }, 400);
    if (error instanceof Problem && error.status === exit.usage)
      return context.json({ error: `${error.message} ${error.next}`.trim() }, 409);
    // A team does not get the error's message, because it may name the fault or a path on this machine.
    return context.json(
      {
        error: context.env.team
          ? 'Your cluster did not answer. Try again, or ask your facilitator for a reset.'
          : messageOf(error),
      },
      502,
    );
  });

  app.get('/:role/:token', (context) => context.redirect(`${context.env.token}/`));
  app.get('/:role/:token/', (context) => context.html(page));
  for (const [name, type] of Object.entries({ 'pages.js': 'javascript', 'pages.css': 'css', 'xterm.css': 'css' })) {
    app.get(`/:role/:token/${name}`, async (context) =>
      context.body(await readFile(new URL(name, assetsFolder), 'utf8'), 200, {
        'content-type': `text/${type}; charset=utf-8`,
      }),
    );
  }

  app.get('/scoreboard/:token/state', (context) => context.json(scoreboardView(event)));

  app.get('/team/:token/state', (context) => context.json(teamView(event, teamOf(context))));
  app.get('/team/:token/debrief/:round', (context) => debrief(context, teamOf(context)));
  app.post('/team/:token/verify', async (context) => context.json(await requestVerify(event, teamOf(context))));
  app.post('/team/:token/hint', async (context) => {
    const accepted = await body(context, z.object({ agreed: z.number().optional(), taken: z.number().optional() }));
    return context.json(await requestHint(event, teamOf(context), accepted));
  });
  app.post('/team/:token/diagnosis', async (context) => {
    const { text } = await body(context, z.object({ text: z.string().max(limits.diagnosis) }));
    if (event.isOver) throw notAllowed('The round is over.');
    teamOf(context).attempt.diagnosis = text;
    await event.save();
    return context.json({});
  });
  app.get('/team/:token/kubeconfig', (context) => {
    const namespace = teamOf(context).drill?.context.namespace;
    if (!namespace) throw notAllowed('Your drill is still being set up.');
    // kubectl sends no credentials over plain HTTP, so the token is in the URL.
    const cluster = {
      server: `${context.env.baseUrl}/team/${context.env.token}/kube`,
      'certificate-authority-data': certificate && btoa(certificate),
    };
    return download(
      context,
      'kubeconfig.yaml',
      'application/yaml',
      kubeconfigText({ clusters: [{ cluster }], users: [{ user: { token: 'in-the-address' } }] }, namespace),
    );
  });

  app.get('/facilitator/:token/state', (context) => {
    event.markFacilitatorActive();
    return context.json(facilitatorView(event, baseUrl()));
  });
  app.post('/facilitator/:token/control', async (context) => {
    await applyControl(event, await body(context, controlSchema), disconnect);
    await event.save();
    return context.json(linksOf(event, baseUrl()));
  });
  app.get('/facilitator/:token/debrief/:team/:round', (context) =>
    debrief(context, event.teams[Number(context.req.param('team'))]),
  );
  app.get('/facilitator/:token/results', (context) => context.html(resultsHtml(event)));
  app.get('/facilitator/:token/results.html', (context) =>
    download(context, 'results.html', 'text/html', resultsHtml(event)),
  );
  app.get('/facilitator/:token/results.csv', (context) =>
    download(context, 'results.csv', 'text/csv', `\ufeff${resultsCsv(event)}`),
  );
  return app;
}
