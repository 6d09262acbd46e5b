// One page that needs no network: its style and its script are inside it.
#pragma once

#include "base/map.h"
#include "report/digest.h"
#include "report/json.h"

Str html_write(const Digest *digest);

typedef struct HtmlBatchFix HtmlBatchFix;

// The page of a batch. Start one as `HtmlBatch batch = {{.arena = arena}}`.
typedef struct HtmlBatch {
    Buffer rows;
    size_t count, passing, fixed, partial, unfixed, unjudged;
    Array(HtmlBatchFix *) fixes;
    Map by_title;
} HtmlBatch;

// `row` is one line of the results. Nothing of it is borrowed.
void html_batch_add(HtmlBatch *batch, Json *row);
// Fills in the digest's heading, and writes its page with the rows.
Str html_batch_write(HtmlBatch *batch, Digest *digest);
