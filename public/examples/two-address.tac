# x86's arithmetic overwrites its left input, so a = b * c
# needs a copy unless b dies there. Step through the
# Two-address phase to see four ways round that, then
# switch them off in the machine's menu.
fn main(p, b, c) {
  area = b * c        # c dies here: commute
  next = b + 8        # b lives on: lea
  gap = area - b      # move it below the store
  mem[p] = area
  sum = b + mem[p+8]  # load first, and add b to that
  mem[p + 24] = sum
  mem[p + 16] = gap
  mem[next] = next
  return b
}
