import { parseFamiliarName } from '@swimlane/docker-reference';

/** The parts of an image's reference. */
export interface ImageReference {
  /** As it was written, without its tag and its digest. */
  name: string;
  /** Such as `docker.io`. */
  registry: string;
  /** Such as `library/nginx`. */
  repository: string;
  /** The default is `latest`. */
  tag: string;
  /** Such as `sha256:…`, if it has one. */
  digest?: string;
}

/** Reads a reference as container runtimes do. It throws if that is not valid. */
export function parseImage(reference: string): ImageReference {
  const { domain = '', repository = '', tag, digest } = parseFamiliarName(reference);
  const ending = `${tag ? `:${tag}` : ''}${digest ? `@${digest}` : ''}`;
  return {
    name: reference.slice(0, reference.length - ending.length),
    registry: domain,
    repository,
    tag: tag ?? 'latest',
    digest,
  };
}

export function isImage(reference: string): boolean {
  try {
    return Boolean(parseImage(reference));
  } catch {
    return false;
  }
}

/** The name under which containerd lists an image. */
export function fullName(reference: string): string {
  const { registry, repository, tag, digest } = parseImage(reference);
  return `${registry}/${repository}${digest ? `@${digest}` : `:${tag}`}`;
}
