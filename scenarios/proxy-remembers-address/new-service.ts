import { type App, type DrillContext, fail, nodePort, pass, poll, type Verifier } from 'faultdrill';
import { healthyManifests } from '../_shared/requirements.ts';

const apiService = (app: App) => healthyManifests(app).get('Service', 'api');

/** Deletes the API's Service and creates it again, which gives it another address. Returns the old one. */
export async function replaceService({ kube, app }: DrillContext): Promise<string | undefined> {
  const { spec } = (await kube.get('Service', 'api')) ?? apiService(app);
  await kube.remove('Service', 'api');
  await kube.create({ ...apiService(app), spec: { selector: spec.selector, ports: spec.ports } });
  return spec.clusterIP;
}

export const followsNewService: Verifier = {
  id: 'replaced',
  title: "The shop recovers when the API's Service is replaced",
  kind: 'guard',
  disrupts: "delete the API's Service and create it again, as the deploy tool does",
  async observe(context) {
    await replaceService(context);
    const [check, began] = [nodePort({ app: 'api', path: '/api/quote' }), performance.now()];
    // The first requests may still go through the rules of the old Service.
    const attempt = async () => ({ isLate: performance.now() - began > 2000, ...(await check.observe(context)) });
    const { status } = await poll(attempt, (seen) => seen.isLate && seen.status === 'pass', {
      seconds: 45,
      everyMs: 500,
    });
    return status === 'pass' ? pass('It recovered by itself.') : fail('It had not recovered after 45 s.', 'unfinished');
  },
};
