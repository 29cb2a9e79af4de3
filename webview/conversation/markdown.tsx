import MarkdownIt, { type Token } from 'markdown-it';
import { h, type ComponentChild } from 'preact';
import { useMemo } from 'preact/hooks';

/** A message longer than this is mostly a paste, and is shown as it is. */
const LONGEST_PARSED_CHARS = 100_000;
const WEB_ADDRESS = /^https?:\/\//i;

const parser = new MarkdownIt({ html: false, breaks: true });

/** Builds elements from the parser's tokens, so that no text is ever read as HTML. No image is loaded. */
export function Markdown({ text }: { text: string }) {
  return useMemo(
    () =>
      text.length > LONGEST_PARSED_CHARS ? (
        <p class="text">{text}</p>
      ) : (
        <div class="markdown">{elementsOf(parser.parse(text, {}))}</div>
      ),
    [text],
  );
}

function elementsOf(tokens: Token[]): ComponentChild[] {
  const root: ComponentChild[] = [];
  const open: { token: Token; children: ComponentChild[] }[] = [];
  for (const token of tokens) {
    if (token.nesting === 1) {
      open.push({ token, children: [] });
      continue;
    }
    const closed = token.nesting === -1 ? open.pop() : undefined;
    (open.at(-1)?.children ?? root).push(closed ? container(closed.token, closed.children) : leaf(token));
  }
  return root;
}

function container(token: Token, children: ComponentChild[]): ComponentChild {
  if (token.hidden) return children;
  if (token.tag === 'ol') return <ol start={Number(token.attrGet('start') ?? 1)}>{children}</ol>;
  if (token.tag !== 'a') return h(/^h\d$/.test(token.tag) ? 'h3' : token.tag, null, children);
  const address = String(token.attrGet('href'));
  return WEB_ADDRESS.test(address) ? (
    <a href={address} title={address}>
      {children}
    </a>
  ) : (
    <span title={address}>{children}</span>
  );
}

function leaf({ type, content, children }: Token): ComponentChild {
  switch (type) {
    case 'inline':
      return elementsOf(children ?? []);
    case 'code_inline':
      return <code>{content}</code>;
    case 'fence':
    case 'code_block':
      return <pre>{content}</pre>;
    case 'softbreak':
    case 'hardbreak':
      return <br />;
    case 'hr':
      return <hr />;
    case 'image':
      return `[image${content && `: ${content}`}]`;
    default:
      return content;
  }
}
