# A copy or a phi asks for the same register on both
# sides. Here each of them gets it, so no move is left.
fn main(n) {
entry:
  start = n
  zero = 0
loop:
  i = phi(entry: start, loop: next)
  sum = phi(entry: zero, loop: more)
  more = sum + i
  next = i - 1
  if next > 0 goto loop
exit:
  result = more
  print result
}
