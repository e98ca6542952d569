# In SSA form the interference graph is chordal. So the
# greedy colourer, in the order of maximum cardinality
# search, needs only as many registers as are live at once.
live-in: n
a = 0
b = 1
loop:
  c = a + b
  a = b
  b = c
  n = n - 1
  if n > 0 goto loop
print a
