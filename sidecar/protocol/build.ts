import compare from 'semver/functions/compare.js';

export interface Build {
  version: string;
  /** Orders two builds of one version. */
  builtAt: number;
}

/** Set by the bundler. */
declare const WAYMARK_BUILD: Build;

export const BUILD: Build = WAYMARK_BUILD;

export function isNewer(a: Build, b: Build): boolean {
  return (compare(a.version, b.version) || a.builtAt - b.builtAt) > 0;
}
