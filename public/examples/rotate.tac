# x, y and z pass their values round on every turn of
# the loop. k is not needed until the end, so it is the
# one to wait in memory.
fn main(a, b, c) {
entry:
  k = a * b
  n = c + 1
loop:
  x = phi(entry: a, loop: y)
  y = phi(entry: b, loop: z)
  z = phi(entry: c, loop: x)
  i = phi(entry: n, loop: j)
  print x
  j = i - 1
  if j > 0 goto loop
exit:
  r = x + k
  return r
}
