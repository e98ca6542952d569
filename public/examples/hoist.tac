# The loop needs every register, and does not use bonus.
# So bonus is split before the loop, and not inside it.
fn main(i, sum) {
entry:
  bonus = i * sum
loop:
  square = i * i
  sum = sum + square
  i = i - 1
  if i > 0 goto loop
exit:
  total = sum + bonus
  return total
}
