// The client library ignores `tokenFile`, and runs a credential plugin with its prompts hidden and with no time limit.
import { readFileSync } from 'node:fs';
import type { RequestOptions } from 'node:https';
import { scaled } from '../util/deadline.ts';
import type { Entries, ExecConfig } from './kubeconfig-entries.ts';

interface Credential {
  token?: string;
  clientCertificateData?: string;
  clientKeyData?: string;
  expirationTimestamp?: string;
}

/** An authenticator for the library, for the user of these entries. */
export function authenticatorFor({ user, cluster }: Entries) {
  let last: Credential | undefined;
  const current = async (): Promise<Credential> => {
    if (user.tokenFile) return { token: readFileSync(user.tokenFile, 'utf8').trim() };
    if (!last || Date.parse(last.expirationTimestamp ?? '') < Date.now() + 30_000)
      last = user.exec && (await runPlugin(user.exec, cluster));
    return last ?? {};
  };
  return {
    isAuthProvider: () => Boolean(user.tokenFile || user.exec),
    async applyAuthentication(_user: unknown, options: Pick<RequestOptions, 'headers' | 'cert' | 'key'>) {
      const { token, clientCertificateData: cert, clientKeyData: key } = await current();
      Object.assign(options, cert && { cert, key });
      Object.assign(options, token && { headers: { ...options.headers, Authorization: `Bearer ${token}` } });
    },
  };
}

async function runPlugin(exec: ExecConfig, cluster: Entries['cluster']): Promise<Credential> {
  const { apiVersion, command, args, env, interactiveMode, provideClusterInfo, installHint = '' } = exec;
  const interactive = interactiveMode !== 'Never' && Boolean(process.stdin.isTTY);
  if (interactiveMode === 'Always' && !interactive) throw new Error(`${command} needs a terminal, and there is none.`);
  const spec = { interactive, ...(provideClusterInfo && { cluster: clusterInfo(cluster) }) };
  // A person may have to log in through a browser.
  const seconds = scaled(process.stderr.isTTY ? 300 : 60);
  const { execa } = await import('execa');
  const result = await execa(command, args ?? [], {
    env: {
      ...Object.fromEntries((env ?? []).map(({ name, value }) => [name, value])),
      KUBERNETES_EXEC_INFO: JSON.stringify({ apiVersion, kind: 'ExecCredential', spec }),
    },
    stdin: interactive ? 'inherit' : 'ignore',
    stderr: ['pipe', 'inherit'],
    timeout: seconds * 1000,
    reject: false,
  });
  if (result.timedOut) throw new Error(`${command} gave no answer in ${seconds} s.`);
  if (result.code === 'ENOENT') throw new Error(`${command} is not installed. ${installHint}`);
  if (result.failed) throw new Error(result.stderr.slice(-500) || `${command} failed.`);
  try {
    return { ...JSON.parse(result.stdout).status };
  } catch {
    // The parser's message would quote the output, which may hold a token.
    throw new Error(`${command} did not print an ExecCredential.`);
  }
}

function clusterInfo({ extensions, 'certificate-authority': file, ...fields }: Entries['cluster']): object {
  const all = (extensions ?? []) as { name: string; extension: unknown }[];
  return {
    ...fields,
    ...(typeof file === 'string' && { 'certificate-authority-data': readFileSync(file, 'base64') }),
    config: all.find(({ name }) => name === 'client.authentication.k8s.io/exec')?.extension,
  };
}
