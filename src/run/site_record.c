#include "run/site_record.h"

void site_record_append(Buffer *values, SiteRecord *whole, const SiteRecord *more) {
    whole->truncated |= more->truncated;
    whole->rows += more->rows;
    whole->width = MAX(whole->width, more->width);
    buffer_add_bytes(values, more->values, more->rows * more->width * sizeof(WireValue));
    whole->values = (const void *)values->data;
}
