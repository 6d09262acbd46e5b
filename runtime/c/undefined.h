// The undefined behaviour that ends a call: UndefinedBehaviorSanitizer's name for its handler, and
// darn's words. Whoever includes this defines HANDLER.
#ifdef HANDLER
HANDLER(add_overflow, "overflows a signed integer")
HANDLER(sub_overflow, "overflows a signed integer")
HANDLER(mul_overflow, "overflows a signed integer")
HANDLER(negate_overflow, "overflows a signed integer")
HANDLER(divrem_overflow, "divides by zero, or overflows in dividing")
HANDLER(shift_out_of_bounds, "shifts out of range")
HANDLER(out_of_bounds, "indexes outside an array")
HANDLER(vla_bound_not_positive, "makes an array with no items")
HANDLER(float_cast_overflow, "converts a number that is out of range")
#undef HANDLER
#endif
