// Makes up private keys, and issues their certificates again. Each certificate keeps its names, its dates and its issuer.
import {
  createPrivateKey,
  createPublicKey,
  generateKeyPairSync,
  type KeyObject,
  sign,
  X509Certificate,
} from 'node:crypto';

/** A block may be indented, or be inside a JSON string. */
export const pemBlock =
  /-----BEGIN ([A-Z\d ]+)-----((?:\s|\\[rn])*)(?!\s|\\[rn])((?:[^-]|-(?!----))*)-----END \1-----/g;

const bodyOf = (written: string): string => written.replace(/\s|\\[rn]/g, '');
const pemOf = (label: string, body: string): string => `-----BEGIN ${label}-----\n${body}\n-----END ${label}-----\n`;
const idOf = (key: KeyObject): string => key.export({ type: 'spki', format: 'der' }).toString('base64');

function parsed<T>(parse: () => T): T[] {
  try {
    return [parse()];
  } catch {
    return [];
  }
}

/** In DER, the identifier of the signature that each type of key makes, and its digest. */
const signatures: Record<string, [string, string | null]> = {
  rsa: ['300d06092a864886f70d01010b0500', 'sha256'],
  ec: ['300a06082a8648ce3d040302', 'sha256'],
  ed25519: ['300506032b6570', null],
};

function keyLike({ asymmetricKeyType: type, asymmetricKeyDetails: details }: KeyObject): KeyObject {
  if (type === 'ed25519') return generateKeyPairSync(type).privateKey;
  if (type === 'rsa') return generateKeyPairSync(type, { modulusLength: details?.modulusLength ?? 2048 }).privateKey;
  return generateKeyPairSync('ec', { namedCurve: details?.namedCurve ?? 'prime256v1' }).privateKey;
}

/** Returns a function that changes the keys and certificates in a text. It leaves a private key that it cannot read. */
export function madeUpKeys(texts: string[]): (text: string) => string {
  const blocks = new Map(
    texts.flatMap((text) =>
      [...text.matchAll(pemBlock)].map(([, label = '', , body = '']) => [bodyOf(body), label] as const),
    ),
  );
  const all = <T>(labels: RegExp, parse: (pem: string) => T) =>
    [...blocks].flatMap(([body, label]) =>
      labels.test(label) ? parsed(() => ({ body, label, value: parse(pemOf(label, body)) })) : [],
    );
  const privateKeys = all(/^(RSA |EC )?PRIVATE KEY$/, createPrivateKey).filter(
    ({ value }) => `${value.asymmetricKeyType}` in signatures,
  );
  if (privateKeys.length === 0) return (text) => text;
  const certificates = all(/^CERTIFICATE$/, (pem) => new X509Certificate(pem));
  const issuerOf = (own: X509Certificate) =>
    certificates.find(({ value }) => own.issuer === value.subject && own.verify(value.publicKey))?.value;

  // An issuer's key is needed to sign again, so it is made up too, even if the app does not have it.
  const keys = new Map<string, KeyObject>();
  const replaceKey = (old: KeyObject) => {
    if (keys.has(idOf(old))) return;
    keys.set(idOf(old), keyLike(old));
    for (const { value } of certificates.filter(({ value }) => value.publicKey.equals(old)))
      replaceKey(issuerOf(value)?.publicKey ?? old);
  };
  for (const { value } of privateKeys) replaceKey(createPublicKey(value));

  const bodies = new Map<string, Buffer>();
  for (const { body, label, value } of privateKeys) {
    const type = label.startsWith('RSA') ? 'pkcs1' : label.startsWith('EC') ? 'sec1' : 'pkcs8';
    bodies.set(body, (keys.get(idOf(createPublicKey(value))) as KeyObject).export({ type, format: 'der' }));
  }
  for (const { body, label, value } of all(/^(RSA )?PUBLIC KEY$/, createPublicKey)) {
    const key = keys.get(idOf(value));
    if (key)
      bodies.set(
        body,
        createPublicKey(key).export({ type: label.startsWith('RSA') ? 'pkcs1' : 'spki', format: 'der' }),
      );
  }
  for (const { body, value } of certificates) {
    const [own, issuer] = [value, issuerOf(value)].map((each) => each && keys.get(idOf(each.publicKey)));
    const signer = issuer ?? own;
    if (signer) bodies.set(body, reissued(value, own ? createPublicKey(own) : value.publicKey, signer));
  }
  return (text) =>
    text.replace(pemBlock, (whole, label: string, gap: string, body: string) => {
      const lines = bodies
        .get(bodyOf(body))
        ?.toString('base64')
        .match(/.{1,64}/g);
      return lines ? [`-----BEGIN ${label}-----`, ...lines, `-----END ${label}-----`].join(gap) : whole;
    });
}

function reissued({ raw }: X509Certificate, key: KeyObject, signer: KeyObject): Buffer {
  const [identifier = '', hash = null] = signatures[`${signer.asymmetricKeyType}`] ?? [];
  const algorithm = Buffer.from(identifier, 'hex');
  // RFC 5280, 4.1: an optional version, the serial number, the algorithm, the issuer, the dates, the subject, the key.
  const fields = elementsOf(elementsOf(raw)[0] as Buffer);
  const first = fields[0]?.[0] === 0xa0 ? 1 : 0;
  fields[first + 1] = algorithm;
  fields[first + 5] = key.export({ type: 'spki', format: 'der' });
  const signed = encoded(0x30, fields);
  return encoded(0x30, [signed, algorithm, encoded(0x03, [Buffer.of(0), sign(hash, signed, signer)])]);
}

/** Where the content of the DER element at this offset begins, and where it ends. */
function extentOf(der: Buffer, offset: number): [number, number] {
  const first = der[offset + 1] ?? 0;
  const extra = first < 0x80 ? 0 : first - 0x80;
  const start = offset + 2 + extra;
  return [start, start + (extra ? der.readUIntBE(offset + 2, extra) : first)];
}

function elementsOf(sequence: Buffer): Buffer[] {
  const elements: Buffer[] = [];
  for (let [offset, end] = extentOf(sequence, 0); offset < end; offset = extentOf(sequence, offset)[1])
    elements.push(sequence.subarray(offset, extentOf(sequence, offset)[1]));
  return elements;
}

function encoded(tag: number, parts: Buffer[]): Buffer {
  const content = Buffer.concat(parts);
  const length = Buffer.from(content.length.toString(16).replace(/^.(..)*$/, '0$&'), 'hex');
  return Buffer.concat([
    Buffer.of(tag),
    content.length < 0x80 ? Buffer.of() : Buffer.of(0x80 + length.length),
    length,
    content,
  ]);
}
