/** A text, which may be cut short, or one character of punctuation, or a number or word. */
const tokens = /"((?:[^"\\]|\\[^u]|\\u[\da-fA-F]{4})*)("|\\[u\da-fA-F]*$|$)|[{}[\],:]|[^"{}[\],:]+/g;

/** The value of JSON text that was cut short, with each field whose value was at least begun. */
export function valueBegunBy(text: string): unknown {
  // The last place where the text can end, and what must follow it there.
  let [end, ending] = [0, ''];
  let [closers, previous] = ['', ''];
  for (const { 0: token, 1: content, 2: quote, index } of text.matchAll(tokens)) {
    const isValue = previous === ':' || closers.startsWith(']');
    const after = index + token.length;
    if (token === '{' || token === '[') closers = (token === '{' ? '}' : ']') + closers;
    else if (token === '}' || token === ']') {
      closers = closers.slice(1);
      [end, ending] = [after, closers];
    } else if (content !== undefined) {
      if (isValue) [end, ending] = quote === '"' ? [after, closers] : [index + 1 + content.length, `…"${closers}`];
    } else if (token !== ',' && token !== ':' && after < text.length) [end, ending] = [after, closers];
    previous = token;
  }
  try {
    return JSON.parse(text.slice(0, end) + ending);
  } catch {
    return undefined;
  }
}
