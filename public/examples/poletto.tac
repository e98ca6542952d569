# The five intervals of Poletto and Sarkar's "Linear Scan
# Register Allocation" (1999), figure 2. C ends last, so
# it is the one spill. Copies and print can use memory,
# so no register has to be set aside for it.
A = mem[0]
B = mem[8]
C = A
print A
D = B * 2
E = B + 1
print E
print D
print C
