// Numbers are in LEB128: seven bits to a byte, the lowest first.
#include "store/pack.h"

enum { DIGIT_BITS = 7, HAS_MORE = 1 << DIGIT_BITS, NUMBER_BITS = 64 };

void pack_number(Buffer *out, uint64_t number) {
    for (; number >= HAS_MORE; number >>= DIGIT_BITS)
        buffer_add_byte(out, (char)(number | HAS_MORE));
    buffer_add_byte(out, (char)number);
}

void pack_bytes(Buffer *out, Str bytes) {
    pack_number(out, bytes.size);
    buffer_add(out, bytes);
    buffer_add_byte(out, '\0');
}

void pack_string(Buffer *out, const char *string) {
    pack_number(out, string != NULL);
    if (string)
        pack_bytes(out, str_of(string));
}

static size_t fail(Unpacker *in) {
    *in = (Unpacker){.has_failed = true};
    return 0;
}

uint64_t unpack_number(Unpacker *in) {
    uint64_t number = 0;
    for (unsigned shift = 0; in->rest.size && shift < NUMBER_BITS; shift += DIGIT_BITS) {
        uint8_t byte = (uint8_t)*in->rest.data++;
        in->rest.size--;
        number |= (uint64_t)(byte % HAS_MORE) << shift;
        if (byte < HAS_MORE)
            return number;
    }
    return fail(in);
}

size_t unpack_below(Unpacker *in, size_t limit) {
    uint64_t number = unpack_number(in);
    return number < limit ? (size_t)number : fail(in);
}

size_t unpack_count(Unpacker *in) {
    return unpack_below(in, in->rest.size);
}

Str unpack_bytes(Unpacker *in) {
    size_t size = unpack_count(in);
    if (size >= in->rest.size || in->rest.data[size] != '\0') {
        fail(in);
        return STR("");
    }
    Str bytes = str_head(in->rest, size);
    in->rest = str_from(in->rest, size + 1);
    return bytes;
}

const char *unpack_string(Unpacker *in) {
    return unpack_below(in, 2) ? unpack_bytes(in).data : NULL;
}
