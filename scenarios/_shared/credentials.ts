import { type App, guard, type Keyed, liveService, liveServicePort, sampleProgram, type Verifier } from 'faultdrill';

export function secret({ team }: App, name: string, values: Record<string, string>): Keyed {
  const data = Object.fromEntries(Object.entries(values).map(([key, value]) => [key, btoa(value)]));
  return { apiVersion: 'v1', kind: 'Secret', metadata: { name, labels: { team } }, data };
}

export function needsCredentials(): Verifier {
  return guard('strangers', 'A request without credentials is still rejected', async (context) => {
    const [service, port] = await Promise.all([liveService(context), liveServicePort(context)]);
    const [reply] = await context.send([sampleProgram.apiRequest(service?.spec.clusterIP ?? '', port?.port ?? 80)]);
    return reply?.status !== 401 && 'A request without credentials is now accepted.';
  });
}
