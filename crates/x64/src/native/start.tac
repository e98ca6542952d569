# How a whole program starts. It runs in a thread with a stack of 256 MiB, where a signal becomes
# a message. `call_entry` is written for each program, and calls its first function.

data stack_top(8)

fn main(count: i32, words: ptr): i32 {
  attributes = alloca(64, 16)
  command = alloca(24, 8)
  command[0] = i64(count)
  command[1] = words
  call pthread_attr_init(attributes)
  call pthread_attr_setstacksize(attributes, 256 << 20)
  error: i32 = call pthread_create(command + 16, attributes, @run, command)
  if (error != 0) call fail(0, "there is not enough memory for the stack", 0, 0)
  thread = command[2]
  call pthread_join(thread, 0)
  unwritten: i32 = call fflush(0)
  if (unwritten != 0) call fail(0, "cannot write the output", 0, 0)
  return 0
}

fn run(command: ptr) {
  call catch_signals()
  count = command[0]
  words: ptr = command[1]
  result = call call_entry(i32(count), words)
  shared: ptr = mem[@outcome]
  if (shared != 0) {
    missing = mem[@no_result]
    shared[0] = missing != 0 ? 3 : 1
    shared[1] = result
  }
}

data signal_stack(65536)

fn catch_signals() {
  stack = alloca(24, 8)               # stack_t
  mem[@stack_top] = stack
  stack[0] = @signal_stack
  stack[1] = 0
  stack[2] = 65536
  call sigaltstack(stack, 0)
  action = alloca(152, 8)             # struct sigaction
  call memset(action, i32(0), 152)
  action[0] = @on_signal
  action[17] = 0x08000004             # SA_ONSTACK | SA_SIGINFO
  call sigaction(i32(4), action, 0)   # SIGILL
  call sigaction(i32(6), action, 0)   # SIGABRT
  call sigaction(i32(7), action, 0)   # SIGBUS
  call sigaction(i32(11), action, 0)  # SIGSEGV
}

fn on_signal(signal: i32, details: ptr) {
  address = details[2]
  top = mem[@stack_top]
  if (signal == 6) call fail(0, "the program called `abort`, or freed memory wrongly", 0, 0)
  if (top - address ult 257 << 20) call fail(0, "calls are nested too deep for a stack of 256 MiB", 0, 0)
  call fail(0, "the address 0x%lx is out of bounds", address, 0)
}

# Every 32-bit address, then the first page again, so that an access at the very end wraps round.
fn map_flat_memory(bytes_per_address: i64): ptr {
  size = bytes_per_address << 32
  file: i32 = call memfd_create("flat memory", i32(0))
  call ftruncate(file, size)
  start: ptr = call mmap(0, size + 4096, i32(3), i32(0x4001), file, 0)   # MAP_SHARED | MAP_NORESERVE
  if (start == -1) call fail(0, "there are not enough addresses for flat memory", 0, 0)
  call mmap(start + size, 4096, i32(3), i32(0x11), file, 0)              # MAP_SHARED | MAP_FIXED
  mem[@flat_start] = start
  return start
}

fn check_count(count: i32, words: ptr, wanted: i64, usage: ptr) {
  program = words[0]
  if (i64(count) != wanted + 1) call fail(0, "usage: %s%s", program, usage)
}

fn refuse(word: ptr, wanted: ptr) {
  call fail(0, "the argument `%s` is not %s", word, wanted)
}

# It may be written as signed or as unsigned.
fn read_int(words: ptr, n: i64, bits: i64): i64 {
  word: ptr = words[n]
  end = alloca(8, 8)
  error: ptr = call __errno_location()
  mem[error] = i32(0)
  sign: i8 = mem[word]
  if (sign == 45) {
    x: i64 = call strtol(word, end, i32(10))
    excess = (x >> (bits - 1)) != x >> 63
  } else {
    x = call strtoul(word, end, i32(10))
    excess = ((x >>> (bits - 1)) >>> 1) != 0
  }
  code: i32 = mem[error]
  if (excess != 0 || code != 0 || is_whole(word, end) == 0) call refuse(word, "an integer that fits")
  return x
}

fn read_float(words: ptr, n: i64): f64 {
  word: ptr = words[n]
  end = alloca(8, 8)
  x: f64 = call strtod(word, end)
  if (is_whole(word, end) == 0) call refuse(word, "a number")
  return x
}

# Whether the number that was read is all of the word.
fn is_whole(word: ptr, end: ptr): i64 {
  stop: ptr = mem[end]
  next: i8 = mem[stop]
  first: i8 = mem[word]
  return next == 0 && first > 32
}

fn read_bool(words: ptr, n: i64): i64 {
  word: ptr = words[n]
  order: i32 = call strcmp(word, "true")
  if (order == 0) return 1
  order = call strcmp(word, "false")
  if (order != 0) call refuse(word, "`true` or `false`")
  return 0
}

fn read_char(words: ptr, n: i64): i64 {
  word: ptr = words[n]
  byte: i8 = mem[word]
  c = zext.i64(byte)
  length = 1
  if (c >= 0xc0) length = 2
  if (c >= 0xe0) length = 3
  if (c >= 0xf0) length = 4
  actual = call strlen(word)
  if (actual != length) call refuse(word, "one character")
  if (length > 1) c = c & (0x7f >> length)
  at = 1
  while (at < length) {
    byte = mem[word + at]
    c = (c << 6) | (i64(byte) & 0x3f)
    at = at + 1
  }
  return c
}
