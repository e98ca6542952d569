# idiv divides rax, and overwrites both rax and rdx; a
# shift wants its count in rcx. Their lanes show these
# fixed intervals, which every other value must avoid.
fn digits(n, base, bits) {
  sum = 0
loop:
  digit = n % base
  sum = sum + digit
  n = n / base
  if n > 0 goto loop
exit:
  scaled = sum << bits
  return scaled
}
