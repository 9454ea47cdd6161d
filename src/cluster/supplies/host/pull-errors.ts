import { fullName } from '../../images/images.ts';

export interface FailedPull {
  source: string;
  engine: 'docker' | 'podman';
  architecture: string;
  /** The variable that names another copy of this image, if there is one. */
  override?: string;
}

export interface Diagnosis {
  cause: string;
  cure: string;
}

const orCopy = ({ override }: FailedPull, which: string): string =>
  override ? ` Or set ${override} to a copy ${which}.` : '';

export const missingPlatform = (pull: FailedPull): Diagnosis => ({
  cause: `It has no build for linux/${pull.architecture}, which is what the engine runs.`,
  cure: `Copy or build the image for that platform too; \`skopeo copy --all\` keeps every platform.${orCopy(pull, 'that has it')}`,
});

/** Says why a pull failed and what to do, from what the engine printed. The first pattern that matches decides. */
export function diagnosePull(printed: string, pull: FailedPull): Diagnosis {
  const { engine, source } = pull;
  const registry = fullName(source).split('/')[0];
  const login = `\`${engine} login ${registry}\``;
  const proxy =
    engine === 'docker'
      ? "Docker does not pull with your shell's proxy variables: set the proxy in Docker Desktop's settings, or under `proxies` in /etc/docker/daemon.json"
      : 'set HTTPS_PROXY, and restart `podman machine` if you use one';
  const certificates = engine === 'docker' ? '/etc/docker/certs.d' : '/etc/containers/certs.d';
  const known: [RegExp, Diagnosis][] = [
    [
      /toomanyrequests|too many requests|rate limit/i,
      {
        cause: `${registry} limits how often you may pull, and the limit is reached.`,
        cure: `Run ${login} for a higher limit, or wait and try again.${orCopy(pull, 'in another registry')}`,
      },
    ],
    [
      /no match(ing manifest)? for|no image found in|does not (match|provide) the specified platform/i,
      missingPlatform(pull),
    ],
    [
      /no space left/i,
      { cause: "The engine's disk is full.", cure: `Free some space; \`${engine} system df\` shows what uses it.` },
    ],
    [
      /proxy authentication required/i,
      { cause: 'The proxy wants a login.', cure: `Put your user and password in the proxy's address, and ${proxy}.` },
    ],
    [
      /error getting credentials|docker-credential-/i,
      {
        cause: 'The program that keeps your registry logins failed.',
        cure: 'Install or unlock it, or remove `credsStore` and `credHelpers` from ~/.docker/config.json.',
      },
    ],
    [
      /x509|certificate/i,
      {
        cause: `The engine does not trust the certificate of ${registry}, as is usual behind a proxy that inspects TLS.`,
        cure: `Give the engine your company's root certificate, such as in ${certificates}/${registry}/ca.crt.`,
      },
    ],
    [
      /unauthorized|authentication required|no basic auth|access denied|denied: |authorization failed/i,
      {
        cause: `${registry} wants a login, or does not let yours read this image.`,
        cure: `Run ${login}, and check the image's name.`,
      },
    ],
    [
      /manifest unknown|name unknown|not found/i,
      {
        cause: `${registry} has no such image.`,
        cure: `Check its name, tag and digest. A copy has the same digest only if it has every platform.${orCopy(pull, 'that exists')}`,
      },
    ],
  ];
  return (
    known.find(([pattern]) => pattern.test(printed))?.[1] ?? {
      cause: `The engine could not get it from ${registry}.`,
      cure: `Check the connection and try again. Behind a proxy, ${proxy}.${orCopy(pull, 'that the engine can reach')}`,
    }
  );
}
