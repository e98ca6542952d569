# The table of a checked program's allocations.
#
# From the top, a pointer is a zero, 6 bits of generation, 24 of slot and 33 of offset. A slot's
# entry has four words: the pointer to its start, its size, its real address, and its state. That is
# -2 for heap memory, -1 for data and frames, and for a slot that is free the next such slot.

data table(8)
data slots_used(8)
data first_free(8)

# Slot 0 stays empty, so that a small number is no pointer.
fn make_table() {
  entries: ptr = call calloc(1 << 24, 32)
  if (entries == 0) call fail(0, "there is not enough memory to check the program's pointers", 0, 0)
  mem[@table] = entries
  mem[@slots_used] = 1
}

fn slot_of(pointer: i64): i64 {
  return (pointer >>> 33) & 0xffffff
}

fn entry_at(slot: i64): ptr {
  entries: ptr = mem[@table]
  return entries + slot * 32
}

fn track(start: ptr, size: i64, is_heap: i64): i64 {
  slot = mem[@first_free]
  if (slot != 0) {
    entry: ptr = call entry_at(slot)
    next = entry[3]
    mem[@first_free] = next
  } else {
    slot = mem[@slots_used]
    # The last slot stays empty too, for the small negative numbers.
    if (slot == 0xffffff) call fail(0, "the program has run out of addresses", 0, 0)
    mem[@slots_used] = slot + 1
    entry = call entry_at(slot)
    entry[0] = slot << 33
  }
  entry[1] = size
  entry[2] = start
  entry[3] = -1 - is_heap
  pointer = entry[0]
  return pointer
}

# A slot whose generations are used up is retired, for as long as the table has room to spare.
fn untrack(pointer: i64) {
  slot = call slot_of(pointer)
  entry: ptr = call entry_at(slot)
  renewed = (pointer + (1 << 57)) & 0x7fffffffffffffff
  entry[0] = renewed
  entry[1] = 0
  entry[3] = 0
  used = mem[@slots_used]
  if (renewed > pointer || used > 1 << 23) {
    next = mem[@first_free]
    entry[3] = next
    mem[@first_free] = slot
  }
}

fn track_area(start: ptr, size: i64): i64 {
  call memset(start, i32(0), size)
  return track(start, size, 0)
}

fn allocate_tracked(span: i64, count: i64, size: i64, copies: i64): i64 {
  if (count >= (1 << 33) / size) call fail(span, "there is not enough memory for %ld items", count, 0)
  start: ptr = call allocate(count, size * copies, span)
  return track(start, count * size, 1)
}

fn release_tracked(span: i64, pointer: i64) {
  entry: ptr = call live_entry(span, pointer)
  base = entry[0]
  state = entry[3]
  if (pointer != base || state != -2) call fail(span, "only the start of a heap allocation can be freed", 0, 0)
  start: ptr = entry[2]
  call release(start)
  call untrack(pointer)
}

fn tracked_malloc(span: i64, size: i64): i64 {
  return tracked_calloc(span, size, 1)
}

fn tracked_calloc(span: i64, count: i64, size: i64): i64 {
  start: ptr = call calloc(count, size)
  if (start == 0 || count * size uge 1 << 33) call fail(span, "there is not enough memory for %ld items", count, 0)
  return track(start, count * size, 1)
}

fn tracked_free(span: i64, pointer: i64) {
  if (pointer != 0) call release_tracked(span, pointer)
}

fn live_entry(span: i64, pointer: i64): ptr {
  slot = call slot_of(pointer)
  used = mem[@slots_used]
  if (slot == 0 || slot >= used) call fail(span, "the address 0x%lx is out of bounds", pointer, 0)
  entry: ptr = call entry_at(slot)
  base = entry[0]
  state = entry[3]
  if (state >= 0 || pointer - base uge 1 << 33) {
    call fail(span, "this address is out of bounds, or its memory has been freed", 0, 0)
  }
  return entry
}

fn bad_access(span: i64, pointer: i64, bytes: i64) {
  if (pointer > 0 && ((pointer >>> 32) & 1) == 1) {
    call fail(span, "out of bounds: this address is before the start of its allocation", 0, 0)
  }
  entry: ptr = call live_entry(span, pointer)
  base = entry[0]
  size = entry[1]
  words = alloca(128, 8)
  call snprintf(words, 128, "%ld bytes at offset %ld of %ld", ..., bytes, pointer - base, size)
  call fail(span, "out of bounds: %s allocated", words, 0)
}

fn unwritten(span: i64) {
  call fail(span, "nothing has been stored at this address", 0, 0)
}
