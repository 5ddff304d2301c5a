#include "capture/agent_link/doorbell.h"

#include <linux/futex.h>
#include <sys/eventfd.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The workload can undo a change of the word, so no wait on it is for ever. */
enum { WAIT_MAX_S = 1 };

static void *doorbell_listen(void *argument)
{
    struct doorbell *doorbell = argument;
    for (uint32_t heard = 0; !doorbell->stopping;) {
        uint32_t now = *doorbell->word;
        if (now != heard)
            eventfd_write(doorbell->fd, 1);
        heard = now;
        if (!doorbell->stopping)
            syscall(SYS_futex, doorbell->word, FUTEX_WAIT, heard, &(struct timespec){WAIT_MAX_S});
    }
    return NULL;
}

bool doorbell_start(struct doorbell *doorbell, _Atomic uint32_t *word)
{
    doorbell->word = word;
    doorbell->fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    if (doorbell->fd >= 0 &&
        pthread_create(&doorbell->thread, NULL, doorbell_listen, doorbell) == 0)
        return true;
    if (doorbell->fd >= 0)
        close(doorbell->fd);
    doorbell->word = NULL;
    return false;
}

void doorbell_clear(const struct doorbell *doorbell)
{
    eventfd_t rings;
    eventfd_read(doorbell->fd, &rings);
}

void doorbell_stop(struct doorbell *doorbell)
{
    if (!doorbell->word)
        return;
    doorbell->stopping = true;
    atomic_fetch_add(doorbell->word, 1);
    syscall(SYS_futex, doorbell->word, FUTEX_WAKE, INT32_MAX);
    pthread_join(doorbell->thread, NULL);
    close(doorbell->fd);
    doorbell->word = NULL;
}
