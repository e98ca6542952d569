# Appel, Modern Compiler Implementation, chapter 11.
# r1 and r2 bring the arguments, and r3 must be given
# back as it was found. c only guards r3, so it is the
# cheapest to spill. Then all moves but one coalesce.
enter:
  c ← r3
  a ← r1
  b ← r2
  d ← 0
  e ← a
loop:
  d ← d + b
  e ← e − 1
  if e > 0 goto loop
done:
  r1 ← d
  r3 ← c
  return [r1, r3 live out]
