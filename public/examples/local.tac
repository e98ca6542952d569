# Registers are handed out as the block goes. a is dirty,
# so evicting it costs a store. When it is evicted again
# it is clean, and that is free.
fn main(p, q) {
  a = p + q
  b = p * q
  c = p - q
  d = b * c
  e = d + p
  f = e + a
  g = f * b
  h = g - b
  i = h + f
  j = i * b
  return j + a
}
