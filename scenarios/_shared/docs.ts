/** The address of a page in the Kubernetes documentation. */
export const docsAt = (path: string): string => `https://kubernetes.io/docs/${path}/`;
