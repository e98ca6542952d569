# keep is dead in the block that returns early. Its
# interval has a hole there, and another value borrows
# its register for nothing.
fn main(n, keep) {
entry:
  if n > 0 goto work
early:
  square = n * n
  cube = square * n
  return cube
work:
  sum = n + keep
  return sum
}
