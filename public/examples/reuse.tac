# Seven values, but never more than two at once: a
# register is free again as soon as its value is last
# read.
sum = width + height
edge = sum * 2
tiles = edge / 3
spare = edge - tiles
total = spare * 5
return total
