import { type Document, isAlias, isCollection, isPair, isScalar, type ToJSOptions } from 'yaml';
import { mostAliased, tooManyAliases } from './yaml-limits.ts';

/**
 * The value of a document. The library's own limit counts how often an anchor is used, and so refuses a long list that
 * shares one block. This one counts what the aliases expand to.
 */
export function valueOfDocument(document: Document, options?: ToJSOptions): unknown {
  const sizes = new Map<string, number>();
  let aliased = 0;
  const sizeOf = (node: unknown): number => {
    if (isPair(node)) return sizeOf(node.key) + sizeOf(node.value);
    if (isAlias(node)) {
      const size = sizes.get(node.source);
      // The library's own message quotes the value, which may be a password.
      if (size === undefined)
        throw new Error(
          'a value begins with *, so YAML reads it as an alias, and no anchor has its name. Put it in quotes.',
        );
      if (size === Infinity) throw new Error(`the alias *${node.source} is inside the value that it refers to.`);
      aliased += size;
      if (aliased > mostAliased) throw new Error(tooManyAliases);
      return size;
    }
    if (!isCollection(node) && !isScalar(node)) return 0;
    if (node.anchor) sizes.set(node.anchor, Infinity);
    // A long text counts as several values.
    const size = isScalar(node)
      ? 1 + String(node.value).length / 100
      : (node.items as unknown[]).reduce<number>((sum, item) => sum + sizeOf(item), 1);
    if (node.anchor) sizes.set(node.anchor, size);
    return size;
  };
  sizeOf(document.contents);
  return document.toJS({ ...options, maxAliasCount: -1 });
}
