export interface Embedder {
  model: string;
  /** One unit vector for each text. Only a text's first 256 tokens count. */
  embed(texts: string[]): Promise<Float32Array[]>;
}
