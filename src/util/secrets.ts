const removed = '[removed]';

/** Removes the user name and password from each URL. Also handles a proxy variable whose URL has no scheme. */
export function withoutPasswords(text: string): string {
  return text.replace(/(:\/\/|_proxy=(?![a-z\d]+:\/\/))[^\s/"]{1,2000}@(?!sha256:)/gi, `$1${removed}@`);
}

const secretKey = /((?:token|password|secret|key-data|certificate-?key|authorization)\\?["']?[ \t]*[:=][ \t]*\\?["']?)/;
const secretValue = /(?:(?:Bearer|Basic) )?[^\s"',\\]+/;

/** Removes passwords, keys and tokens from a log that a user may attach to a bug report. */
export function withoutSecrets(text: string): string {
  return (
    withoutPasswords(text)
      .replace(/-----BEGIN [A-Z ]*PRIVATE KEY-----[\s\S]*?(-----END [A-Z ]*PRIVATE KEY-----|$)/g, removed)
      .replace(new RegExp(secretKey.source + secretValue.source, 'gi'), `$1${removed}`)
      // ServiceAccount tokens and kubeadm bootstrap tokens.
      .replace(/\beyJ[\w-]+\.[\w-]+\.[\w-]+|\b[a-z\d]{6}\.[a-z\d]{16}\b/g, removed)
  );
}
