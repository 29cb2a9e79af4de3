/** Hosts whose SSH and HTTPS addresses differ by more than their scheme. Each rule leads towards the HTTPS form. */
const HOST_FORMS: [RegExp, string][] = [
  [/^(?:ssh\.dev\.azure|vs-ssh\.visualstudio)\.com\/v3\/([^/]+\/[^/]+)\//, 'dev.azure.com/$1/_git/'],
  [/^([^./]+)\.visualstudio\.com\/(?:defaultcollection\/)?/, 'dev.azure.com/$1/'],
  // Azure lets the project be left out when the repository has its name.
  [/^(dev\.azure\.com\/[^/]+)\/_git\/([^/]+)$/, '$1/$2/_git/$2'],
  [/\/_ssh\//, '/_git/'],
  [/^(?:alt)?ssh\.(github\.com|gitlab\.com|bitbucket\.org)\//, '$1/'],
  // Bitbucket Data Center
  [/^([^/]+)\/scm\/([^/]+\/[^/]+)$/, '$1/$2'],
  [/ /g, '%20'],
];

/** One spelling for a remote's SSH, scp and HTTPS forms, without credentials. */
export function normaliseRemote(url: string): string {
  const hosted =
    /^[a-z][\w+]*:\/\/(?:[^/]*@)?([^/:]+)(?::\d+)?\/+(.*)$/i.exec(url) ??
    /^(?:[^/]*@)?([^/:\\]{2,}):(?!\/\/)\/*(.*)$/.exec(url);
  const plain = hosted ? `${hosted[1] ?? ''}/${hosted[2] ?? ''}`.toLowerCase() : url.replace(/^file:\/\//, '');
  return usualForm(plain.replace(/[?#].*$/, '').replace(/\/*(?:\.git)?\/*$/, ''));
}

/** The HTTPS form of a remote that is spelled as `host/path`. A local path is left as it is. */
export function usualForm(remote: string): string {
  if (!/^[^./\\][^/\\:]*\//.test(remote)) return remote;
  return HOST_FORMS.reduce((form, [from, to]) => form.replace(from, to), remote);
}
