# A call wants its arguments in the first registers, and
# destroys the caller-saved ones. What is needed
# afterwards must keep clear.
fn main(a, b) {
  product = a * b
  gap = call distance(b, a)
  result = product + gap
  return result
}

fn distance(from, to) {
  gap = to - from
  return gap
}
