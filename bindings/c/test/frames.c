// A 60 fps loop in which an NPC is always replying. It times every call and every frame.
//
//     frames BUNDLE SAVE THREADS WORK_MS FRAMES
//
// Each frame does a fixed amount of arithmetic, which takes WORK_MS on an idle machine. A frame is
// on time if its calls and its work end before the next one is due.

#define _GNU_SOURCE
#include <time.h>

#include "support.h"

static const int64_t SECOND = 1000000000, FRAME = 1000000000 / 60;

static const char *const LINES[] = {"Tell me about your work.", "I have walked a long way today.",
                                    "What a fine forge this is.", "Tell me a story."};

typedef enum { SAY, POLL, FIELD, CALL, CANCEL, FREE, CALLS } Call;
static const char *const NAMES[] = {"say", "poll", "field", "call", "cancel", "free"};
static struct {
    int64_t count, total, slowest, over;
} timings[CALLS];

static int64_t now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * SECOND + time.tv_nsec;
}

static void record(Call call, int64_t took) {
    timings[call].count++;
    timings[call].total += took;
    timings[call].over += took >= FRAME / 100;
    if (took > timings[call].slowest) timings[call].slowest = took;
}

#define TIMED(call, expression)      \
    do {                             \
        int64_t began = now();       \
        check(expression);           \
        record(call, now() - began); \
    } while (0)

// Moves particles, a megabyte of them.
static void simulate(long steps) {
    static volatile float places[1 << 18];
    for (long step = 0; step < steps; step++) {
        volatile float *place = &places[step % COUNT(places)];
        *place = *place * 0.99f + 0.5f;
    }
}

static long steps_per_ms(void) {
    const long steps = 5000000;
    int64_t best = INT64_MAX;
    for (int attempt = 0; attempt < 10; attempt++) {
        int64_t began = now();
        simulate(steps);
        int64_t took = now() - began;
        if (took < best) best = took;
    }
    return steps * 1000000 / best;
}

static long replies, tokens;

// One frame's share of an endless talk, in which every third reply is cut short.
static void talk(TownsfolkNpc npc) {
    static TownsfolkRequest turn;
    if (!turn) {
        TIMED(CALL, townsfolk_npc_call(npc, "set_purse", "{\"amount\":50}", NULL));
        TIMED(SAY, townsfolk_npc_say(npc, LINES[replies % COUNT(LINES)], &turn));
    }
    TownsfolkEvent event;
    do {
        TIMED(POLL, townsfolk_poll(turn, 0, &event));
        if (event.kind == TOWNSFOLK_EVENT_KIND_FAILED) fail(event.text);
        if (event.kind == TOWNSFOLK_EVENT_KIND_TEXT && replies % 3 == 1) TIMED(CANCEL, townsfolk_cancel(turn));
    } while (event.kind != TOWNSFOLK_EVENT_KIND_NONE && event.kind != TOWNSFOLK_EVENT_KIND_DONE);
    if (event.kind == TOWNSFOLK_EVENT_KIND_DONE) {
        const char *drawn;
        TIMED(FIELD, townsfolk_field(turn, "/result/reply_tokens", &drawn));
        tokens += atol(drawn);
        replies++;
        TIMED(FREE, townsfolk_free(turn));
        turn = 0;
    }
}

int main(int argc, char **argv) {
    if (argc != 6) fail("usage: frames BUNDLE SAVE THREADS WORK_MS FRAMES");
    char settings[4096];
    snprintf(settings, sizeof settings, "{\"bundle\":\"%s\",\"threads\":%d,\"max_tokens\":24,\"seed\":1}", argv[1], atoi(argv[3]));
    long work = atol(argv[4]) * steps_per_ms(), frames = atol(argv[5]), on_time = 0;

    // As behind a loading screen: the models are loaded, and the persona has been read.
    TownsfolkEngine engine;
    TownsfolkNpc npc;
    TownsfolkRequest loading, greeting;
    check(townsfolk_engine_start(settings, &engine));
    check(townsfolk_engine_load(engine, &loading));
    check(townsfolk_npc_open(engine, "blacksmith", argv[2], "Rowan", &npc, NULL));
    check(townsfolk_npc_say(npc, "Good day.", &greeting));
    wait_for(greeting, TOWNSFOLK_EVENT_KIND_TEXT);
    check(townsfolk_free(greeting));

    int64_t due = now();
    for (long frame = 0; frame < frames; frame++) {
        clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &(struct timespec){due / SECOND, due % SECOND}, NULL);
        talk(npc);
        simulate(work);
        due += FRAME;
        on_time += now() <= due;
    }

    printf("%ld of %ld frames on time (%.2f%%); %ld replies, %ld tokens\n", on_time, frames, 100.0 * on_time / frames, replies, tokens);
    for (Call call = 0; call < CALLS; call++) {
        if (!timings[call].count) continue;
        printf("%-6s %5ld calls, mean %5.1f us, slowest %6.1f us (%.2f%% of a frame), %ld at 1%% or more\n", NAMES[call],
               (long)timings[call].count, timings[call].total / 1e3 / timings[call].count, timings[call].slowest / 1e3,
               100.0 * timings[call].slowest / FRAME, (long)timings[call].over);
    }
    check(townsfolk_free(loading));
    check(townsfolk_free(npc));
    check(townsfolk_free(engine));
    return EXIT_SUCCESS;
}
