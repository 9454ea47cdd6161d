import { fullName } from '../../../kube/image.ts';

export interface FailedPull {
  source: string;
  engine: 'docker' | 'podman';
  architecture: string;
  /** The variable that names another copy of this image, if there is one. */
  override?: string;
}

export interface Diagnosis {
  cause: string;
  fix: string;
}

const suggestOverride = ({ override }: FailedPull, which: string): string =>
  override ? ` Or set ${override} to a copy ${which}.` : '';

export const missingPlatform = (pull: FailedPull): Diagnosis => ({
  cause: `The image has no build for linux/${pull.architecture}, which is the engine's platform.`,
  fix: `Copy or build the image for that platform too; \`skopeo copy --all\` keeps every platform.${suggestOverride(pull, 'that has this platform')}`,
});

/** Finds the cause and the fix of a failed pull from the engine's output. The first matching pattern wins. */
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
        cause: `You have reached the pull rate limit of ${registry}.`,
        fix: `Run ${login} for a higher limit, or wait and try again.${suggestOverride(pull, 'in another registry')}`,
      },
    ],
    [
      /no match(ing manifest)? for|no image found in|does not (match|provide) the specified platform/i,
      missingPlatform(pull),
    ],
    [
      /no space left/i,
      { cause: "The engine's disk is full.", fix: `Free some space; \`${engine} system df\` shows what uses it.` },
    ],
    [
      /proxy authentication required/i,
      { cause: 'The proxy requires a login.', fix: `Put your user and password in the proxy's address, and ${proxy}.` },
    ],
    [
      /error getting credentials|docker-credential-/i,
      {
        cause: 'The credential helper that stores your registry logins failed.',
        fix: 'Install or unlock it, or remove `credsStore` and `credHelpers` from ~/.docker/config.json.',
      },
    ],
    [
      /x509|certificate/i,
      {
        cause: `The engine does not trust the certificate of ${registry}. This is common behind a proxy that inspects TLS.`,
        fix: `Give the engine your company's root certificate, such as in ${certificates}/${registry}/ca.crt.`,
      },
    ],
    [
      /unauthorized|authentication required|no basic auth|access denied|denied: |authorization failed/i,
      {
        cause: `${registry} requires a login, or your account cannot read this image.`,
        fix: `Run ${login}, and check the image's name.`,
      },
    ],
    [
      /manifest unknown|name unknown|not found/i,
      {
        cause: `${registry} has no such image.`,
        fix: `Check its name, tag and digest. A copy has the same digest only if it has every platform.${suggestOverride(pull, 'that exists')}`,
      },
    ],
  ];
  return (
    known.find(([pattern]) => pattern.test(printed))?.[1] ?? {
      cause: `The engine could not download the image from ${registry}.`,
      fix: `Check the connection and try again. Behind a proxy, ${proxy}.${suggestOverride(pull, 'that the engine can reach')}`,
    }
  );
}
