/** What an agent is doing with one of its tools. */
export interface Action {
  /** A shell line. */
  command?: string;
  /** The files that it edits, as absolute paths. */
  files: string[];
  /** What the command printed, if it failed. */
  errorOutput?: string;
}
