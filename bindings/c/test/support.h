// What the stress test and the frame benchmark share.

#include <stdio.h>
#include <stdlib.h>

#include "../townsfolk.h"

#define COUNT(array) (sizeof(array) / sizeof *(array))

static inline void fail(const char *message) {
    fprintf(stderr, "%s\n", message);
    exit(EXIT_FAILURE);
}

static inline void check(TownsfolkStatus status) {
    if (status != TOWNSFOLK_STATUS_OK) fail(townsfolk_last_error());
}

// Waits for an event of this kind, or for the end, and says which came.
static inline TownsfolkEventKind wait_for(TownsfolkRequest request, TownsfolkEventKind kind) {
    TownsfolkEvent event;
    do {
        check(townsfolk_poll(request, 1000, &event));
        if (event.kind == TOWNSFOLK_EVENT_KIND_FAILED) fail(event.text);
    } while (event.kind != kind && event.kind != TOWNSFOLK_EVENT_KIND_DONE);
    return event.kind;
}
