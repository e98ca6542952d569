# When t arrives, four values are live and there are
# three registers. The victim is the one whose next use
# is furthest away.
later = x + 1
last = x + 2
soon = x + 3
t = soon * soon
u = t + soon
v = u + later
w = v + last
return w
