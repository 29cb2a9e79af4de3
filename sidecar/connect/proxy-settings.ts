import type { ProxySettings } from '../protocol/sidecar';

/** The editor's `http.proxy` and `http.noProxy`. */
export interface EditorProxy {
  url?: string;
  bypass?: string[];
}

/** A client's proxy, if it has one. As in VS Code, the editor's settings come before the environment. */
export function proxySettings(env: NodeJS.ProcessEnv, editor: EditorProxy = {}): ProxySettings | undefined {
  const first = (...values: (string | undefined)[]) => values.find((value) => value?.trim())?.trim() ?? '';
  const variable = (name: string) => first(env[name], env[name.toUpperCase()]);
  function address(name: string): string {
    const value = first(editor.url, variable(name));
    return value === '' || value.includes('://') ? value : `http://${value}`;
  }
  const [https, http] = [address('https_proxy'), address('http_proxy')];
  return https || http ? { https, http, bypass: first(editor.bypass?.join(','), variable('no_proxy')) } : undefined;
}
