# Siek, Essentials of Compilation: register allocation.
# x and y are both live, yet do not interfere, since one
# copies the other. Turn move biasing on to see copies go.
movq $1, v
movq $42, w
movq v, x
addq $7, x
movq x, y
movq x, z
addq w, z
movq y, t
negq t
movq z, %rax
addq t, %rax
jmp conclusion
