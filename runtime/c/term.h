// Formulas for C, and C's arithmetic on values. darn and the runtime share this file, so that a
// formula gives the same value on a record as it does in the program.
#pragma once

#include "wire.h"

#include <stdbool.h>

typedef enum {
    TERM_LITERAL,  // `value`
    TERM_VARIABLE, // the address of the site's variable number `value.bits`
    TERM_LOAD,     // what an address holds, read as `scalar`
    TERM_CONVERT,  // to `scalar`
    TERM_LENGTH,   // strlen
    TERM_NEGATE,
    TERM_COMPLEMENT,
    TERM_NOT,
    TERM_ABSOLUTE,
    TERM_CHOOSE, // a ? b : c
    TERM_AND,
    TERM_OR,
    TERM_ADD, // from here on, two operands that are both evaluated
    TERM_SUBTRACT,
    TERM_MULTIPLY,
    TERM_DIVIDE,
    TERM_REMAINDER,
    TERM_BIT_AND,
    TERM_BIT_OR,
    TERM_BIT_XOR,
    TERM_SHIFT_LEFT,
    TERM_SHIFT_RIGHT,
    TERM_LESS,
    TERM_LESS_EQUAL,
    TERM_GREATER,
    TERM_GREATER_EQUAL,
    TERM_EQUAL,
    TERM_NOT_EQUAL,
} TermCode;

// A type in memory. A pointer is a SCALAR_UINT64.
typedef enum {
    SCALAR_NONE,
    SCALAR_BOOL,
    SCALAR_INT8,
    SCALAR_UINT8,
    SCALAR_INT16,
    SCALAR_UINT16,
    SCALAR_INT32,
    SCALAR_UINT32,
    SCALAR_INT64,
    SCALAR_UINT64,
    SCALAR_FLOAT,
    SCALAR_DOUBLE,
} Scalar;

// A formula is its terms in prefix order.
typedef struct {
    uint16_t code;
    uint16_t scalar;
    uint32_t size; // this term and all its operands
    WireValue value;
} Term;

typedef enum {
    COMPUTED,
    COMPUTED_UNDEFINED, // C gives no value; the result is what common hardware gives
    COMPUTED_TRAP,      // a division that raises SIGFPE
} Computed;

static inline bool term_is_real(WireValue value) {
    return value.kind == WIRE_FLOAT32 || value.kind == WIRE_FLOAT64;
}

static inline bool term_is_unsigned(uint64_t kind) {
    return kind == WIRE_UINT32 || kind == WIRE_UINT64;
}

static inline bool term_truth(WireValue value) {
    return term_is_real(value) ? value.real != 0 : value.bits != 0;
}

static inline WireValue term_integer(uint64_t kind, uint64_t bits) {
    if (kind == WIRE_INT32)
        return (WireValue){kind, .integer = (int32_t)bits};
    return (WireValue){kind, .bits = kind == WIRE_UINT32 ? (uint32_t)bits : bits};
}

static inline WireValue term_real(uint64_t kind, double real) {
    return (WireValue){kind, .real = kind == WIRE_FLOAT32 ? (double)(float)real : real};
}

static inline WireValue term_to_real(WireValue value, uint64_t kind) {
    if (term_is_real(value))
        return term_real(kind, value.real);
    bool is_unsigned = term_is_unsigned(value.kind);
    if (kind == WIRE_FLOAT32)
        return term_real(kind, (double)(is_unsigned ? (float)value.bits : (float)value.integer));
    return term_real(kind, is_unsigned ? (double)value.bits : (double)value.integer);
}

static inline WireValue term_narrow(uint64_t bits, Scalar scalar) {
    switch (scalar) {
    case SCALAR_INT8: return (WireValue){WIRE_INT32, .integer = (int64_t)(int8_t)bits};
    case SCALAR_UINT8: return term_integer(WIRE_INT32, (uint8_t)bits);
    case SCALAR_INT16: return (WireValue){WIRE_INT32, .integer = (int16_t)bits};
    case SCALAR_UINT16: return term_integer(WIRE_INT32, (uint16_t)bits);
    case SCALAR_INT32: return term_integer(WIRE_INT32, bits);
    case SCALAR_UINT32: return term_integer(WIRE_UINT32, bits);
    case SCALAR_INT64: return term_integer(WIRE_INT64, bits);
    default: return term_integer(WIRE_UINT64, bits);
    }
}

static inline WireValue term_load(const void *address, Scalar scalar) {
    switch (scalar) {
    case SCALAR_BOOL:
    case SCALAR_UINT8: return term_narrow(*(const uint8_t *)address, SCALAR_UINT8);
    case SCALAR_INT8: return term_narrow(*(const uint8_t *)address, scalar);
    case SCALAR_INT16:
    case SCALAR_UINT16: return term_narrow(*(const uint16_t *)address, scalar);
    case SCALAR_INT32:
    case SCALAR_UINT32: return term_narrow(*(const uint32_t *)address, scalar);
    case SCALAR_FLOAT: return term_real(WIRE_FLOAT32, (double)*(const float *)address);
    case SCALAR_DOUBLE: return term_real(WIRE_FLOAT64, *(const double *)address);
    default: return term_narrow(*(const uint64_t *)address, scalar);
    }
}

// Converts as a cast does, then promotes.
static inline Computed term_convert(WireValue *value, Scalar scalar) {
    if (scalar == SCALAR_BOOL) {
        *value = term_integer(WIRE_INT32, term_truth(*value));
    } else if (scalar >= SCALAR_FLOAT) {
        *value = term_to_real(*value, scalar == SCALAR_FLOAT ? WIRE_FLOAT32 : WIRE_FLOAT64);
    } else if (!term_is_real(*value)) {
        *value = term_narrow(value->bits, scalar);
    } else if (scalar == SCALAR_UINT64 && value->real >= 0 && value->real < 0x1p64) {
        *value = term_narrow((uint64_t)value->real, scalar);
    } else {
        double limit = scalar <= SCALAR_INT32 ? 0x1p31 : 0x1p63;
        bool fits = value->real >= -limit && value->real < limit;
        *value = term_narrow((uint64_t)(int64_t)(fits ? value->real : -limit), scalar);
        return fits ? COMPUTED : COMPUTED_UNDEFINED;
    }
    return COMPUTED;
}

static inline WireValue term_unary(TermCode code, WireValue value) {
    if (code == TERM_NOT)
        return term_integer(WIRE_INT32, !term_truth(value));
    if (term_is_real(value))
        return term_real(value.kind,
                         code == TERM_NEGATE ? -value.real : __builtin_fabs(value.real));
    if (code == TERM_COMPLEMENT)
        return term_integer(value.kind, ~value.bits);
    return term_integer(value.kind,
                        code == TERM_NEGATE || value.integer < 0 ? -value.bits : value.bits);
}

static inline WireValue term_compare(TermCode code, bool less, bool equal, bool greater) {
    bool holds = code == TERM_LESS            ? less
                 : code == TERM_LESS_EQUAL    ? less || equal
                 : code == TERM_GREATER       ? greater
                 : code == TERM_GREATER_EQUAL ? greater || equal
                                              : equal == (code == TERM_EQUAL);
    return term_integer(WIRE_INT32, holds);
}

static inline WireValue term_real_binary(TermCode code, uint64_t kind, double a, double b) {
    switch (code) {
    case TERM_ADD: return term_real(kind, a + b);
    case TERM_SUBTRACT: return term_real(kind, a - b);
    case TERM_MULTIPLY: return term_real(kind, a * b);
    case TERM_DIVIDE: return term_real(kind, a / b);
    default: return term_compare(code, a < b, a == b, b < a);
    }
}

static inline Computed term_shift(TermCode code, WireValue a, WireValue b, WireValue *result) {
    uint64_t width = a.kind <= WIRE_UINT32 ? 32 : 64;
    uint64_t count = b.bits % width;
    uint64_t bits = code == TERM_SHIFT_LEFT    ? a.bits << count
                    : term_is_unsigned(a.kind) ? a.bits >> count
                                               : (uint64_t)(a.integer >> count);
    *result = term_integer(a.kind, bits);
    return count == b.bits ? COMPUTED : COMPUTED_UNDEFINED;
}

static inline Computed term_divide(TermCode code, WireValue a, WireValue b, WireValue *result) {
    int64_t least = a.kind == WIRE_INT32 ? INT32_MIN : INT64_MIN;
    bool is_unsigned = term_is_unsigned(a.kind);
    if (b.bits == 0 || (!is_unsigned && a.integer == least && b.integer == -1))
        return COMPUTED_TRAP;
    uint64_t quotient = is_unsigned ? a.bits / b.bits : (uint64_t)(a.integer / b.integer);
    *result = term_integer(a.kind, code == TERM_DIVIDE ? quotient : a.bits - quotient * b.bits);
    return COMPUTED;
}

// For the codes from TERM_ADD on, with the usual arithmetic conversions. Signed overflow wraps.
static inline Computed term_binary(TermCode code, WireValue a, WireValue b, WireValue *result) {
    if (code == TERM_SHIFT_LEFT || code == TERM_SHIFT_RIGHT)
        return term_shift(code, a, b, result);
    uint64_t kind = a.kind > b.kind ? a.kind : b.kind;
    if (kind >= WIRE_FLOAT32) {
        *result =
            term_real_binary(code, kind, term_to_real(a, kind).real, term_to_real(b, kind).real);
        return COMPUTED;
    }
    a = term_integer(kind, a.bits);
    b = term_integer(kind, b.bits);
    bool less = term_is_unsigned(kind) ? a.bits < b.bits : a.integer < b.integer;
    switch (code) {
    case TERM_ADD: *result = term_integer(kind, a.bits + b.bits); break;
    case TERM_SUBTRACT: *result = term_integer(kind, a.bits - b.bits); break;
    case TERM_MULTIPLY: *result = term_integer(kind, a.bits * b.bits); break;
    case TERM_BIT_AND: *result = term_integer(kind, a.bits & b.bits); break;
    case TERM_BIT_OR: *result = term_integer(kind, a.bits | b.bits); break;
    case TERM_BIT_XOR: *result = term_integer(kind, a.bits ^ b.bits); break;
    case TERM_DIVIDE:
    case TERM_REMAINDER: return term_divide(code, a, b, result);
    default: *result = term_compare(code, less, a.bits == b.bits, !less && a.bits != b.bits);
    }
    return COMPUTED;
}
