# scale loses its register, but is never stored: making
# a constant again is cheaper than fetching it.
scale = 1000
a = x * scale
b = a + 1
c = a * b
d = c / scale
return d
