const removed = '[removed]';

/** Removes the user and password from each address, such as a proxy's. A proxy variable may have no scheme. */
export function withoutPasswords(text: string): string {
  return text.replace(/(:\/\/|_proxy=(?![a-z\d]+:\/\/))[^\s/"]{1,2000}@(?!sha256:)/gi, `$1${removed}@`);
}

const named = /((?:token|password|secret|key-data|certificate-?key|authorization)\\?["']?[ \t]*[:=][ \t]*\\?["']?)/;
const value = /(?:(?:Bearer|Basic) )?[^\s"',\\]+/;

/** For logs that a user may attach to a bug report. */
export function withoutSecrets(text: string): string {
  return (
    withoutPasswords(text)
      .replace(/-----BEGIN [A-Z ]*PRIVATE KEY-----[\s\S]*?(-----END [A-Z ]*PRIVATE KEY-----|$)/g, removed)
      .replace(new RegExp(named.source + value.source, 'gi'), `$1${removed}`)
      // A ServiceAccount's token, and one of kubeadm's bootstrap tokens.
      .replace(/\beyJ[\w-]+\.[\w-]+\.[\w-]+|\b[a-z\d]{6}\.[a-z\d]{16}\b/g, removed)
  );
}
