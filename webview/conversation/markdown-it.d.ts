/** Types for the part of markdown-it that is used. The package ships none. */
declare module 'markdown-it' {
  export interface Token {
    type: string;
    tag: string;
    nesting: 1 | 0 | -1;
    content: string;
    hidden: boolean;
    children: Token[] | null;
    attrGet(name: string): string | number | null;
  }

  export default class MarkdownIt {
    constructor(options: { html: boolean; breaks: boolean });
    parse(text: string, environment: object): Token[];
  }
}
