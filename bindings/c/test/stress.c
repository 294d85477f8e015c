// Rounds of load, say, cancel and free, cut short at varied moments and freed in varied orders.
// It fails on an error, a hang, or growth in what the process holds. Linux only.
//
//     stress BUNDLE SAVE ROUNDS

#define _GNU_SOURCE
#include <dirent.h>
#include <malloc.h>
#include <pthread.h>
#include <unistd.h>

#include "support.h"

enum { HANG_SECONDS = 300, HEAP_SLACK_KB = 1024, RESIDENT_SLACK_KB = 16 * 1024 };

// Each regular expression lives as long as the process, and keeps a cache for up to nine threads.
// Until those have filled, memory says nothing of leaks, so a short run needs -fsanitize=leak.
enum { SETTLING_ROUNDS = 100 };

typedef enum { AT_ONCE, LOADING, WARMING_UP, READING, SPEAKING, WRITING_BACK, MOMENTS } Moment;

typedef struct {
    long threads, files, heap_kb, resident_kb;
} Holdings;

static const char *const LINES[] = {"Tell me about your work.", "I want a dagger.", "Deal.",
                                    "My sister Mira lives by the mill.", "Who keeps the inn?"};

static long entries(const char *path) {
    DIR *folder = opendir(path);
    if (!folder) fail("cannot read /proc");
    long count = 0;
    for (struct dirent *entry; (entry = readdir(folder));) count += entry->d_name[0] != '.';
    closedir(folder);
    return count;
}

static Holdings holdings(void) {
    // A joined thread stays listed for a moment, and the allocator keeps freed pages.
    usleep(200000);
    malloc_trim(0);
    long pages;
    FILE *statm = fopen("/proc/self/statm", "r");
    if (!statm || fscanf(statm, "%*s %ld", &pages) != 1) fail("cannot read /proc");
    fclose(statm);
    struct mallinfo2 heap = mallinfo2();
    return (Holdings){entries("/proc/self/task"), entries("/proc/self/fd"),
                      (long)(heap.uordblks + heap.hblkhd) / 1024, pages * (getpagesize() / 1024)};
}

static void report(int round, Holdings now) {
    printf("after %3d rounds: %ld threads, %ld files, %ld kB of heap, %ld kB resident\n", round,
           now.threads, now.files, now.heap_kb, now.resident_kb);
    fflush(stdout);
}

// Polls from another thread until the request is freed under it.
static void *poll_until_freed(void *request) {
    TownsfolkEvent event;
    TownsfolkStatus status;
    while (!(status = townsfolk_poll(*(TownsfolkRequest *)request, 50, &event))) usleep(500);
    if (status != TOWNSFOLK_STATUS_BAD_HANDLE) fail(townsfolk_last_error());
    return NULL;
}

static void play_round(const char *settings, const char *save, Moment moment) {
    enum { ENGINE, LOAD, NPC, OPENING, TURN, ENDING, HANDLES };
    uint64_t handles[HANDLES] = {0};
    alarm(HANG_SECONDS);
    check(townsfolk_engine_start(settings, &handles[ENGINE]));
    check(townsfolk_engine_load(handles[ENGINE], &handles[LOAD]));
    check(townsfolk_npc_open(handles[ENGINE], "blacksmith", save, "Rowan", &handles[NPC], &handles[OPENING]));
    if (moment >= WARMING_UP) wait_for(handles[OPENING], TOWNSFOLK_EVENT_KIND_DONE);
    if (moment == WARMING_UP) usleep(rand() % 100000);
    check(townsfolk_npc_say(handles[NPC], LINES[rand() % COUNT(LINES)], &handles[TURN]));

    if (moment == LOADING) wait_for(handles[LOAD], TOWNSFOLK_EVENT_KIND_PROGRESS);
    if (moment == LOADING || moment == READING) usleep(rand() % 200000);
    if (moment == SPEAKING) wait_for(handles[TURN], TOWNSFOLK_EVENT_KIND_TEXT);
    if (moment == WRITING_BACK) {
        wait_for(handles[TURN], TOWNSFOLK_EVENT_KIND_DONE);
        check(townsfolk_npc_call(handles[NPC], "end_talk", "", &handles[ENDING]));
        usleep(rand() % 50000);
    }

    int ending = rand() % 4;
    if (ending < 2) check(townsfolk_cancel(handles[TURN]));
    if (ending == 2) check(townsfolk_interrupt(handles[TURN], "I"));
    TownsfolkRequest turn = handles[TURN];
    pthread_t poller;
    if (pthread_create(&poller, NULL, poll_until_freed, &turn)) fail("cannot start a thread");
    for (int left = HANDLES; left > 0; left--) {
        int chosen = rand() % left;
        uint64_t handle = handles[chosen];
        handles[chosen] = handles[left - 1];
        check(townsfolk_free(handle));
        if (handle && townsfolk_free(handle) != TOWNSFOLK_STATUS_BAD_HANDLE) fail("freed twice");
    }
    pthread_join(poller, NULL);
}

int main(int argc, char **argv) {
    if (argc != 4) fail("usage: stress BUNDLE SAVE ROUNDS");
    char settings[4096];
    snprintf(settings, sizeof settings, "{\"bundle\":\"%s\",\"threads\":2,\"max_tokens\":12}", argv[1]);
    int rounds = atoi(argv[3]);

    Holdings first = holdings(), halfway = first, last = first;
    report(0, first);
    for (int round = 1; round <= rounds; round++) {
        play_round(settings, argv[2], round % MOMENTS);
        if (round == rounds / 2) halfway = holdings();
        if (round % 25 == 0 || round == rounds) report(round, last = holdings());
    }
    if (last.threads > first.threads) fail("threads leaked");
    if (last.files > first.files) fail("file handles leaked");
    if (rounds / 2 >= SETTLING_ROUNDS) {
        if (last.heap_kb > halfway.heap_kb + HEAP_SLACK_KB) fail("the heap grew");
        if (last.resident_kb > halfway.resident_kb + RESIDENT_SLACK_KB) fail("resident memory grew");
    }
    return EXIT_SUCCESS;
}
