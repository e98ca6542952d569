# Aiken, Stanford CS143, lecture 16. Four colours are
# enough, and three are not. The lecture's choices are
# replayed: f is spilled, though c would cost less.
live-in: b, c, f
B1:
  a := b + c
  d := -a
  e := d + f
  goto B2 or B3
B2:
  f := 2 * e
  goto B4
B3:
  b := d + e
  e := e - 1
  goto B4 or end
B4:
  b := f + c
  goto B1 or end
end:
  return [b live out]
