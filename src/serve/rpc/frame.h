// The base protocol: a header with a Content-Length, an empty line and the content.
#pragma once

#include "os/channel.h"
#include "report/json.h"

enum { LARGEST_FRAME = 32 << 20, FRAME_MOST_VALUES = 500 * 1000 };

// A zeroed reader is ready.
typedef struct {
    size_t limit; // on the content's size; 0 for LARGEST_FRAME
    bool is_lost; // after a bad header, all is skipped until a good one
} RpcFrameReader;

typedef struct {
    size_t size;         // the bytes to take from the input, also when there is no frame yet
    bool is_whole;       // `content` is a message
    Str content;         // part of the input
    const char *problem; // what is wrong with the header, or NULL; said once for each loss
} RpcFrame;

// Reads the frame that starts `input`.
RpcFrame frame_read(RpcFrameReader *reader, Str input);
// Takes the next frame or problem from a channel. False when more must arrive first.
bool frame_receive(RpcFrameReader *reader, Channel *channel, RpcFrame *frame);
// Whether JSON has over FRAME_MOST_VALUES, which take far more memory once read than as text.
bool frame_has_too_many_values(Str content);
// Sends and frees `message`.
void frame_send(Channel *channel, Json *message);
