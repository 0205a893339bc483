export interface Embedder {
  model: string;
  /** One vector of length 1 for each text. Only a text's first 256 tokens count. */
  embed(texts: string[]): Promise<Float32Array[]>;
}
