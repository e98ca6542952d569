# What compiled code calls in order to print, to allocate and to fail. Linux on x86-64.
# Text in double quotes stands for the address of that string.

data outcome(8)
data flat_start(8)
data message(1024)
# 1 if the last function to return gave no result. Kept only where that can matter.
data no_result(8)
# One more than the arguments of the call through a pointer that is under way, or else 0. Likewise.
data passed(8)

# Each word is followed by a space or a line end.
fn print_int(x: i64, after: i32) {
  call printf("%ld%c", ..., x, after)
}

fn print_pointer(x: i64, after: i32) {
  call printf("0x%lx%c", ..., x, after)
}

fn print_bool(x: bool, after: i32) {
  call printf(x ? "true%c" : "false%c", ..., after)
}

fn print_float(x: f64, after: i32) {
  size: f64 = x < 0.0 ? -x : x
  format: ptr = "%.17f%c"
  if (size >= 1e10) format = "%.17e%c"
  if (size <= 1e-10 && size != 0.0) format = "%.17e%c"
  if (size > 1.7976931348623157e308) {
    call printf(x < 0.0 ? "-Infinity%c" : "Infinity%c", ..., after)
  } else if (x != x) {
    call printf("NaN%c", ..., after)
  } else {
    call printf(format, ..., x, after)
  }
}

# In UTF-8, with the replacement character for a number that is no character.
fn print_char(x: i32, after: i32) {
  c = zext.i64(x)
  if (c > 0x10ffff || (c >= 0xd800 && c < 0xe000)) c = 0xfffd
  more = 0
  if (c >= 0x80) more = 1
  if (c >= 0x800) more = 2
  if (c >= 0x10000) more = 3
  lead = more == 0 ? 0 : 0xff80 >> more
  call putchar(i32(lead | (c >> 6 * more)))
  while (more > 0) {
    more = more - 1
    call putchar(i32(0x80 | ((c >> 6 * more) & 0x3f)))
  }
  call putchar(after)
}

fn print_newline() {
  call putchar(i32(10))
}

fn output_word(address: i64) {
  start: ptr = mem[@flat_start]
  word: i32 = mem[start + address]
  call print_int(i64(word), i32(10))
}

fn allocate(count: i64, size: i64, span: i64): ptr {
  if (count <= 0) call fail(span, "cannot allocate %ld items", count, 0)
  items: ptr = call calloc(count, size)
  if (items == 0) call fail(span, "there is not enough memory for %ld items", count, 0)
  return items
}

fn release(items: ptr) {
  call `free`(items)
}

fn read_value(span: i64) {
  call fail(span, "a run has nothing to `read`: make this variable an input", 0, 0)
}

fn division_by_zero(span: i64) {
  call fail(span, "division by zero", 0, 0)
}

fn require(holds: i64, failure: ptr, span: i64, first: i64, second: i64) {
  if (holds == 0) call *failure(span, first, second)
}

fn unassigned(span: i64, name: ptr) {
  call fail(span, "`%s` is read here, but holds no value", name, 0)
}

fn no_character(span: i64, number: i64) {
  call fail(span, "no character has the number %ld", number, 0)
}

fn unreachable_code(span: i64) {
  call fail(span, "reached code that is marked unreachable", 0, 0)
}

# Says why, to the JIT or else on standard error, and ends the process.
fn fail(span: i64, format: ptr, first: i64, second: i64) {
  call fflush(0)
  call snprintf(@message, 1024, format, ..., first, second)
  shared: ptr = mem[@outcome]
  if (shared == 0) {
    call dprintf(i32(2), "error: %s\n", ..., @message)
  } else {
    shared[0] = 2
    shared[1] = span
    call strcpy(shared + 16, @message)
  }
  call _exit(i32(1))
}
