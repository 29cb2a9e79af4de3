/** The contents of a model's folder, which the worker is started with. */
export interface ModelFiles {
  weights: Uint8Array;
  tokenizer: string;
  tokenizerConfig: string;
  /** Whether the first token stands for the whole text, in place of the mean of all. */
  firstToken: boolean;
}

export interface WorkerRequest {
  id: number;
  text: string;
}

/** With no vector, the model could not take that text. */
export interface WorkerReply {
  id: number;
  vector?: Float32Array;
}
