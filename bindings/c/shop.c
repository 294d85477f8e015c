// A shop. The first run buys a sword, and the next asks the smith about it.
//
//     cc shop.c -ltownsfolk -o shop && ./shop BUNDLE SAVE

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "townsfolk.h"

static void fail(const char *message) {
    fprintf(stderr, "%s\n", message);
    exit(EXIT_FAILURE);
}

static void check(TownsfolkStatus status) {
    if (status != TOWNSFOLK_STATUS_OK) fail(townsfolk_last_error());
}

static const char *field(TownsfolkRequest request, const char *path) {
    const char *value;
    check(townsfolk_field(request, path, &value));
    return value;
}

// Handles events until the request is done. A game passes 0 in place of 100, and draws a frame
// whenever it is given NONE.
static void follow(TownsfolkRequest request) {
    for (;;) {
        TownsfolkEvent event;
        check(townsfolk_poll(request, 100, &event));
        switch (event.kind) {
        case TOWNSFOLK_EVENT_KIND_PROGRESS:
            fprintf(stderr, "%s: %s of %s\n", event.text, field(request, "/done"), field(request, "/total"));
            break;
        case TOWNSFOLK_EVENT_KIND_PROPOSAL:
            // This game keeps axes for a later chapter.
            check(townsfolk_decide(request, strcmp(event.text, "axe") != 0));
            break;
        case TOWNSFOLK_EVENT_KIND_TRADE:
            if (strcmp(field(request, "/trade/outcome"), "done") == 0)
                printf("[bought: %s; purse: %s]\n", event.text, field(request, "/trade/purse"));
            break;
        case TOWNSFOLK_EVENT_KIND_SENTENCE:
            printf("Brenna: %s\n", event.text);
            break;
        case TOWNSFOLK_EVENT_KIND_FAILED:
            fail(event.text);
            break;
        case TOWNSFOLK_EVENT_KIND_DONE:
            return;
        default:
            break;
        }
    }
}

static void say(TownsfolkNpc npc, const char *line) {
    TownsfolkRequest turn;
    printf("Rowan: %s\n", line);
    check(townsfolk_npc_say(npc, line, &turn));
    follow(turn);
    const char *memory = field(turn, "/result/recalled/0/text");
    if (*memory) printf("[recalled: %s]\n", memory);
    townsfolk_free(turn);
}

int main(int argc, char **argv) {
    if (argc != 3) fail("usage: shop BUNDLE SAVE");
    // In JSON a backslash or a quote is escaped.
    char bundle[4096] = "", settings[sizeof bundle + 16], *end = bundle;
    if (2 * strlen(argv[1]) >= sizeof bundle) fail("the bundle's path is too long");
    for (const char *next = argv[1]; *next; *end++ = *next++)
        if (strchr("\\\"", *next)) *end++ = '\\';
    snprintf(settings, sizeof settings, "{\"bundle\": \"%s\"}", bundle);

    TownsfolkEngine engine;
    TownsfolkNpc smith;
    TownsfolkRequest loading, ledger, ending;
    check(townsfolk_engine_start(settings, &engine));
    check(townsfolk_engine_load(engine, &loading));
    follow(loading);

    check(townsfolk_npc_open(engine, "blacksmith", argv[2], "Rowan", &smith, NULL));
    check(townsfolk_npc_call(smith, "ask_before_deals", "{\"ask\": true}", NULL));
    check(townsfolk_npc_call(smith, "ledger", "", &ledger));
    follow(ledger);

    if (*field(ledger, "/result/0")) {
        say(smith, "What did I buy from you?");
    } else {
        check(townsfolk_npc_call(smith, "set_purse", "{\"amount\": 75}", NULL));
        say(smith, "I want an axe.");
        say(smith, "Then I want to buy a sword.");
        say(smith, "Deal.");
    }
    check(townsfolk_npc_call(smith, "end_talk", "", &ending));
    follow(ending);

    const uint64_t handles[] = {loading, ledger, ending, smith, engine};
    for (size_t i = 0; i < sizeof handles / sizeof *handles; i++) townsfolk_free(handles[i]);
    return EXIT_SUCCESS;
}
