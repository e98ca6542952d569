/* Compresses a file at three levels to standard output, and fails unless each expands again. */
#include <stdio.h>
#include <string.h>

enum { ROOM = 1 << 24 };
static unsigned char original[ROOM], packed[ROOM], expanded[ROOM];

#ifdef ZLIB
#include "zlib.h"
typedef uLongf Size;

static int round_trip(int level, Size size, Size *packed_size, Size *expanded_size) {
    return compress2(packed, packed_size, original, size, level) ||
           uncompress(expanded, expanded_size, packed, *packed_size);
}
#else
#include "bzlib.h"
typedef unsigned Size;

static int round_trip(int level, Size size, Size *packed_size, Size *expanded_size) {
    char *bytes = (char *)packed;
    return BZ2_bzBuffToBuffCompress(bytes, packed_size, (char *)original, size, level, 0, 0) ||
           BZ2_bzBuffToBuffDecompress((char *)expanded, expanded_size, bytes, *packed_size, 0, 0);
}
#endif

int main(int count, char **words) {
    FILE *file = count == 2 ? fopen(words[1], "rb") : NULL;
    if (!file) return 2;
    Size size = fread(original, 1, ROOM, file);
    for (int level = 1; level <= 9; level += 4) {
        Size packed_size = ROOM, expanded_size = ROOM;
        if (round_trip(level, size, &packed_size, &expanded_size)) return 1;
        if (expanded_size != size || memcmp(original, expanded, size)) return 1;
        fwrite(packed, 1, packed_size, stdout);
    }
    return 0;
}
