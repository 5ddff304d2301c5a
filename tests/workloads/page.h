/* For workloads that watch the control page or write over it. */
#pragma once

#include "control_page.h"

#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* This process's mapping of it, once the agent has attached. */
static inline struct control_page *page_find(void)
{
    FILE *maps = fopen("/proc/self/maps", "r");
    char line[1024];
    uintptr_t start = 0;
    while (maps && !start && fgets(line, sizeof line, maps))
        if (strstr(line, "memfd:perfwrap"))
            start = strtoul(line, NULL, 16);
    if (!start)
        errx(2, "no control page is mapped");
    fclose(maps);
    return (struct control_page *)start;
}

/* Returns when the launcher has taken every mark made so far, which it does at a reading. */
static inline void page_await_launcher(void)
{
    const struct control_page *page = page_find();
    for (uint64_t head = page->head; page->tail < head;)
        usleep(1000);
}
