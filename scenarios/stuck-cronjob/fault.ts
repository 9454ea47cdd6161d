import {
  commandsFor,
  counted,
  type DrillContext,
  type FaultMaker,
  fail,
  guard,
  imageOf,
  type KubeObject,
  type Labels,
  lines,
  outcomeOf,
  pass,
  type Reply,
  readManifests,
  succeeded,
  toDatabase,
  type Verifier,
} from 'faultdrill';
import { requireApi } from '../_apps/bookshop/api.ts';
import { appendTo } from '../_apps/bookshop/database.ts';
import { ordersDatabase, psql } from '../_apps/bookshop/orders.ts';
import { docsAt } from '../_shared/hints.ts';
import { workaround } from '../_shared/shortcuts.ts';

const name = 'prices';

interface CronJob extends KubeObject {
  spec: { schedule: string; suspend?: boolean; concurrencyPolicy?: string; jobTemplate: { spec: object } };
}

const freshPrices: Verifier = {
  id: 'prices',
  title: 'The prices are less than three minutes old',
  kind: 'traffic',
  async observe(context) {
    const request = await toDatabase(
      context,
      ordersDatabase,
      'SELECT floor(extract(epoch FROM now() - max(refreshed)) / 60)::int AS age FROM prices',
    );
    if (typeof request === 'string') return fail(request, 'not found');
    const [reply] = (await context.send([request])) as [Reply];
    if (!succeeded(reply)) return fail('The prices cannot be read.', outcomeOf(reply));
    const [{ age }] = JSON.parse(reply.body ?? '') as [{ age: number | null }];
    return age !== null && age < 3
      ? pass('They are fresh.')
      : fail(`They are ${counted(age ?? 0, 'minute')} old.`, 'stale');
  },
};

const wholeRanges = ['0-59', '0-23', '1-31', '1-12', '0-6'];

function isEveryMinute(schedule: string): boolean {
  const isWhole = (field: string, index: number) => {
    const range = wholeRanges[index] ?? '';
    return ['*', '?', range, `${range.split('-')[0]}/1`, '*/1', `${range}/1`].includes(field);
  };
  return /^@every (1m|60s)$/.test(schedule) || schedule.trim().split(/\s+/).every(isWhole);
}

export const fault: FaultMaker = (app, params) => {
  requireApi(app, params);
  const { kubectl, patch } = commandsFor(params, app);
  const mistake = params.draw.pick<Labels>('mistake', [{ PGDATABASE: 'bookshop_dev' }, { PGHOST: 'localhost' }]);
  const read = (values: Labels = {}) =>
    readManifests(new URL('cronjob.yaml', import.meta.url), {
      image: imageOf(params, 'postgres'),
      PGHOST: 'postgres',
      PGDATABASE: 'bookshop',
      ...values,
    })[0] as CronJob;
  const oldest = `$(${kubectl} get jobs --sort-by .metadata.creationTimestamp -o name | head -n 1)`;
  const setPolicy = (concurrencyPolicy: string) => patch(`cronjob/${name}`, { spec: { concurrencyPolicy } });

  async function present({ kube }: DrillContext): Promise<boolean> {
    const [cronJob, jobs] = await Promise.all([
      kube.get('CronJob', name) as Promise<CronJob | undefined>,
      kube.list('Job'),
    ]);
    const hangs = ({ spec, status }: KubeObject) =>
      JSON.stringify(spec).includes(`"value":"${Object.values(mistake)[0]}"`) &&
      Boolean((status as { active?: number }).active);
    return cronJob?.spec.concurrencyPolicy !== 'Replace' && jobs.some(hangs);
  }

  return {
    id: 'stuck-cronjob',
    hop: 'pod',
    culprits: [{ kind: 'Job', name: `${name}-*` }],
    repairs: [{ kind: 'CronJob', name }],
    spoilers: /Forbid|\bhung|hangs/i,

    prepareManifests(manifests) {
      appendTo(manifests, 'schema.sql', 'CREATE TABLE prices AS SELECT now() AS refreshed;');
      manifests.add(read());
    },
    breakManifests: (manifests) => void Object.assign(manifests.get('CronJob', name).spec as object, { suspend: true }),
    /** Leaves the objects as the controller would have, had it started this Job nine hours ago. */
    async inject({ kube, sh, namespace }) {
      const minute = Math.floor(Date.now() / 60_000) - 9 * 60;
      const refer = ({ apiVersion, kind, metadata }: KubeObject) => ({
        apiVersion,
        kind,
        name: metadata.name,
        uid: metadata.uid ?? '',
      });
      const ownerReferences = [{ ...refer((await kube.get('CronJob', name)) as CronJob), controller: true }];
      const metadata = { name: `${name}-${minute}`, ownerReferences };
      const job = await kube.create({
        apiVersion: 'batch/v1',
        kind: 'Job',
        metadata,
        spec: read(mistake).spec.jobTemplate.spec,
      });
      const status = {
        active: [{ ...refer(job), namespace }],
        lastScheduleTime: new Date(minute * 60_000).toISOString(),
      };
      await sh(
        lines(
          `${patch(`cronjob/${name}`, { status })} --type merge --subresource status`,
          psql(params, "UPDATE prices SET refreshed = now() - interval '9 hours'"),
          patch(`cronjob/${name}`, { spec: { suspend: false } }),
        ),
      );
    },
    present,
    async pending(context) {
      const cronJob = (await context.kube.get('CronJob', name)) as CronJob | undefined;
      const isDue =
        cronJob && !cronJob.spec.suspend && !(await present(context)) && (await context.kube.list('Job')).length === 0;
      return isDue && (await freshPrices.observe(context)).codes?.includes('stale')
        ? { what: 'no refresh has run yet' }
        : undefined;
    },
    checks: [
      { ...freshPrices, waitsFor: "the CronJob's controller" },
      guard('schedule', 'The refresh runs every minute, one at a time', async ({ kube }) => {
        const { spec } = ((await kube.get('CronJob', name)) as CronJob | undefined) ?? {};
        if (!spec || spec.suspend || !isEveryMinute(spec.schedule)) return 'The refresh no longer runs every minute.';
        return spec.concurrencyPolicy === 'Allow' && 'Two refreshes can now run at once.';
      }),
    ],
    symptom: 'the prices were not refreshed',
    symptoms: { prices: ['stale'] },

    hints: [
      {
        text: 'A CronJob refreshes the prices. See when it last started a Job, and what became of that Job.',
        run: `${kubectl} get cronjobs,jobs`,
        shows: /Running/,
      },
      {
        text: 'One Job has been running all this time. Read what it does, and what the CronJob says about it.',
        run: lines(
          `${kubectl} logs ${oldest} --tail 3`,
          `${kubectl} describe cronjob ${name} | grep -E 'Concurrency|Active'`,
        ),
        shows: /Forbid/,
      },
      {
        text: `A Job keeps the template that it was created with, so this one still has the wrong ${Object.keys(mistake)[0]}, and tries again for ever. With \`concurrencyPolicy: Forbid\`, no new Job starts until it ends, and it has no deadline.`,
      },
    ],

    fixes: [
      {
        title: 'Give future Jobs a deadline, and delete the one that hangs',
        run: lines(
          patch(`cronjob/${name}`, { spec: { jobTemplate: { spec: { activeDeadlineSeconds: 120 } } } }),
          `${kubectl} delete ${oldest}`,
        ),
        tradeoff:
          'The missed run starts at once. The next Job that hangs is ended after two minutes, and shows as failed.',
      },
      {
        title: 'Let each run replace the one before it',
        run: setPolicy('Replace'),
        tradeoff: 'Nothing can hang for more than a minute. A run that really needs longer would never finish.',
      },
    ],
    shortcuts: [
      workaround(
        'run it once by hand',
        lines(
          `${kubectl} create job by-hand --from cronjob/${name}`,
          `${kubectl} wait job/by-hand --for condition=Complete --timeout 90s`,
        ),
        'cause',
      ),
      workaround(
        'allow several runs at once',
        lines(
          setPolicy('Allow'),
          `${kubectl} wait cronjob/${name} --for jsonpath='{.status.lastSuccessfulTime}' --timeout 90s`,
        ),
        'schedule',
      ),
    ],

    lesson: {
      cause:
        'A Job from before the correction never ended, and `concurrencyPolicy: Forbid` kept the CronJob from starting another.',
      blindSpot: 'No Job failed, and no pod restarted. An alert on failed Jobs sees nothing when no Job is started.',
      prevention:
        'Give every Job an `activeDeadlineSeconds`, and alert on the time since the last success, or on the age of the data.',
      docs: docsAt('concepts/workloads/controllers/cron-jobs'),
    },
  };
};
