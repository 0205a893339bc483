import { compile } from "watr";

// `run` counts differing bits. The query is at address 0, and the vectors lie from `at` to `end`, each `width` bytes long,
// a multiple of 16. Each vector's distance is written to `out` as 32 bits.
const SOURCE = `(module
  (memory (export "memory") 1)
  (func (export "run") (param $at i32) (param $end i32) (param $width i32) (param $out i32)
    (local $word i32) (local $sum i64)
    (loop $vectors
      (local.set $word (i32.const 0))
      (local.set $sum (i64.const 0))
      (loop $words
        (local.set $sum (i64.add (local.get $sum) (i64.add
          (i64.popcnt (i64.xor
            (i64.load (i32.add (local.get $at) (local.get $word)))
            (i64.load (local.get $word))))
          (i64.popcnt (i64.xor
            (i64.load offset=8 (i32.add (local.get $at) (local.get $word)))
            (i64.load offset=8 (local.get $word)))))))
        (local.set $word (i32.add (local.get $word) (i32.const 16)))
        (br_if $words (i32.lt_u (local.get $word) (local.get $width))))
      (i64.store32 (local.get $out) (local.get $sum))
      (local.set $out (i32.add (local.get $out) (i32.const 4)))
      (local.set $at (i32.add (local.get $at) (local.get $width)))
      (br_if $vectors (i32.lt_u (local.get $at) (local.get $end))))))`;

export const HAMMING_MODULE: number[] = [...compile(SOURCE)];
