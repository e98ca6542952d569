# first and second are both spilled, but at different
# times, so they share one stack slot.
first = x * 3
a = x + 1
b = a * a
c = a + b
d = c + first
second = d * 3
e = d + 1
f = e * e
g = e + f
h = g + second
return h
