# Appel, Modern Compiler Implementation, graph 11.1.
# Ten variables fit in four registers. The dotted edges
# are the two copies: watch each pair become one node.
live-in: k, j
g := mem[j+12]
h := k − 1
f := g × h
e := mem[j+8]
m := mem[j+16]
b := mem[f]
c := e + 8
d := c
k := m + 4
j := b
live-out: d, k, j
