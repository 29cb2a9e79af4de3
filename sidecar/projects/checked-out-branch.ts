import { join } from 'node:path';
import { readIfPresent } from '../system/files';
import type { Checkout } from './git-checkout';

/** Read from git's own file, so that a prompt need not wait for a process. Undefined if no branch can be read there. */
export function checkedOutBranch({ gitDir }: Checkout): string | undefined {
  // A repository that keeps its refs in a reftable has the placeholder ".invalid" here.
  return /^ref: refs\/heads\/(?!\.invalid)(.+)$/m.exec(readIfPresent(join(gitDir, 'HEAD'))?.toString() ?? '')?.[1];
}
