/* Turns the page's futex, which agents wake without a descriptor, into a descriptor to poll. */
#pragma once

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

struct doorbell {
    _Atomic uint32_t *word; /* NULL while it is not running */
    int fd;
    pthread_t thread;
    atomic_bool stopping;
};

/* Gives false if it could not be started; the ring is then drained at each reading only. */
bool doorbell_start(struct doorbell *doorbell, _Atomic uint32_t *word);
void doorbell_clear(const struct doorbell *doorbell);
void doorbell_stop(struct doorbell *doorbell);
