import { readFile } from 'node:fs/promises';
import { Hono } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import { html } from 'hono/html';
import { pageOf } from '../../debrief/html.ts';
import { renderMarkup } from '../../debrief/markup.ts';
import { escapeControls } from '../../util/text.ts';
import type { GameDay } from '../event/game-day.ts';
import { notAllowed } from '../not-allowed.ts';
import type { Team } from '../team/team.ts';
import { applyControl, controlSchema } from './controls.ts';
import { explain } from './errors.ts';
import { resultsCsv, resultsHtml } from './results.ts';
import { bodyOf, download, type RouteContext, type Routes } from './route-helpers.ts';
import { addTeamRoutes } from './team-routes.ts';
import { debriefsOf, facilitatorView, linksOf, scoreboardView } from './views.ts';

export interface RouteOptions {
  /** The URL that every link starts with. */
  baseUrl(): string;
  /** What a kubeconfig needs to trust this server. */
  certificates?: string;
  /** For the top of the facilitator's page. */
  warning?: string;
}

const limits = { bodyBytes: 131_072 };

const page = renderMarkup(html`<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<title>faultdrill</title><link rel="icon" href="data:,"><link rel="stylesheet" href="xterm.css"><link rel="stylesheet" href="pages.css">
<body><noscript>This page needs JavaScript.</noscript><script type="module" src="pages.js"></script></body></html>`);

const assetsFolder = new URL('dist/pages/', import.meta.resolve('faultdrill/package.json'));

/** A request reaches these routes only after `authenticate` has checked that its token belongs to the role in its path. */
export function createRoutes(event: GameDay, { baseUrl, certificates, warning }: RouteOptions) {
  const app: Routes = new Hono();
  const teamIn = (context: RouteContext): Team => {
    const team = context.env.team ?? event.teams[Number(context.req.param('team'))];
    if (!team) throw notAllowed('There is no such team.');
    return team;
  };
  const finishedRoundIn = (context: RouteContext): number => {
    const round = Number(context.req.param('round'));
    if (debriefsOf(event, teamIn(context)).includes(round)) return round - 1;
    throw notAllowed('A debrief is available only after its round is solved or over.');
  };
  const debrief = (context: RouteContext) =>
    context.html(event.kinds[finishedRoundIn(context)]?.debriefPage(teamIn(context)) ?? '');

  app.use(
    bodyLimit({
      maxSize: limits.bodyBytes,
      onError: (context) => context.json({ error: 'The request is too large.' }, 413),
    }),
  );
  app.onError((error, context) => {
    const [status, message] = explain(error, Boolean(context.env.team));
    if (status === 500) console.error(escapeControls(`faultdrill: a request failed in the server: ${error.stack}`));
    // A person who has opened a link gets a page.
    return context.req.header('accept')?.includes('text/html')
      ? context.html(pageOf('Not available', html`<h1>Not available</h1><p>${message}</p>`), status)
      : context.json({ error: message }, status);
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

  addTeamRoutes(app, event, certificates);
  app.get('/team/:token/debrief/:round', debrief);

  app.get('/facilitator/:token/state', (context) => {
    event.markFacilitatorActive();
    return context.json(facilitatorView(event, baseUrl(), warning));
  });
  app.post('/facilitator/:token/control', async (context) => {
    await applyControl(event, await bodyOf(context, controlSchema));
    await event.save();
    return context.json(linksOf(event, baseUrl()));
  });
  // The hint that the control `hint` would give now.
  app.get('/facilitator/:token/hint/:team', async (context) => {
    const { stage, text, isNew, taken } = await teamIn(context).hint();
    return context.json({ stage, text, isNew, taken });
  });
  app.get('/facilitator/:token/debrief/:team/:round', debrief);
  app.post('/facilitator/:token/scenario/:team/:round', async (context) => {
    const save = event.kinds[finishedRoundIn(context)]?.saverOf?.(teamIn(context));
    if (!save) throw notAllowed('That team made no break in that round.');
    return context.json(await save(event.scenariosFolder));
  });
  app.get('/facilitator/:token/results', (context) => context.html(resultsHtml(event)));
  app.get('/facilitator/:token/results.html', (context) =>
    download(context, 'results.html', 'text/html', resultsHtml(event)),
  );
  app.get('/facilitator/:token/results.csv', (context) =>
    download(context, 'results.csv', 'text/csv', `\ufeff${resultsCsv(event)}`),
  );
  return app;
}
