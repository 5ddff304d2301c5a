/* The writers' side of the ring that control_page.h describes. */
#include "agent.h"

#include <errno.h>
#include <linux/futex.h>
#include <time.h>

enum {
    WAIT_STEP_US = 500,
    STEPS_PER_LIFE_SIGN = 100,
    WAIT_STEPS_MAX = 20000, /* ten seconds or more without the launcher taking a record */
    ATTEMPTS_MAX = 1 << 24, /* only a page that has been written over needs so many */
};

static void doorbell_ring(struct control_page *page)
{
    atomic_fetch_add(&page->doorbell, 1);
    syscall(SYS_futex, &page->doorbell, FUTEX_WAKE, 1);
}

static bool room_await(struct control_page *page, uint64_t tail)
{
    for (int step = 0; page->tail == tail; step++) {
        if (page->closed || step == WAIT_STEPS_MAX)
            return false;
        if (step % STEPS_PER_LIFE_SIGN == 0) {
            if (step && !perfwrap__launcher_alive())
                return false;
            doorbell_ring(page);
        }
        perfwrap__sleep_us(WAIT_STEP_US);
    }
    return true;
}

static bool slot_claim(struct control_page *page, struct agent_slot *slot, uint32_t writer,
                       uint32_t cells)
{
    for (int attempt = 0; attempt < ATTEMPTS_MAX && !page->closed; attempt++) {
        /* In this order, head is never behind tail. */
        uint64_t tail = page->tail, head = page->head;
        if (head + cells - tail > RING_CELLS) {
            slot->stalled |= page->tail == tail;
            if (!room_await(page, tail))
                return false;
            continue;
        }
        uint64_t found = claim_make(head, CLAIM_FREE, 0, 0);
        slot->position = head;
        slot->claim = claim_make(head, CLAIM_DONE, writer, cells);
        bool won = atomic_compare_exchange_strong(&page->claims[head % RING_CELLS], &found,
                                                  claim_make(head, CLAIM_WRITING, writer, cells));
        if (won || claim_is(found, head, CLAIM_WRITING) || claim_is(found, head, CLAIM_DONE))
            atomic_compare_exchange_strong(&page->head, &head,
                                           head + (won ? cells : claim_cells(found)));
        if (won)
            return true;
    }
    return false;
}

uint64_t perfwrap__answer_await(int32_t tid)
{
    struct control_page *page = perfwrap__agent.page;
    uint32_t wanted = (uint32_t)page->head;
    doorbell_ring(page);
    for (uint32_t served; (int32_t)((served = page->served) - wanted) < 0;) {
        bool timed_out =
            syscall(SYS_futex, &page->served, FUTEX_WAIT, served, &(struct timespec){1}) < 0 &&
            errno == ETIMEDOUT;
        if (page->closed || (timed_out && !perfwrap__launcher_alive())) {
            perfwrap__give_up();
            return 0;
        }
    }
    uint64_t value = page->answers[(uint32_t)tid % ANSWER_SLOTS] ^ (uint64_t)tid
                                                                       << ANSWER_VALUE_BITS;
    return value >> ANSWER_VALUE_BITS ? 0 : value;
}

uint64_t *perfwrap__reserve(struct agent_slot *slot, uint32_t writer, size_t size_bytes)
{
    struct control_page *page = perfwrap__agent.page;
    uint32_t cells = (uint32_t)((size_bytes + CELL_BYTES - 1) / CELL_BYTES);
    if (!slot_claim(page, slot, writer, cells)) {
        perfwrap__give_up();
        return NULL;
    }
    slot->rang = slot->position % DOORBELL_CELLS + cells >= DOORBELL_CELLS;
    if (slot->rang)
        doorbell_ring(page);
    return page->cells[slot->position % RING_CELLS];
}

void perfwrap__commit(const struct agent_slot *slot)
{
    /* Release: whoever sees the claim done also sees the record. */
    atomic_store_explicit(&perfwrap__agent.page->claims[slot->position % RING_CELLS], slot->claim,
                          memory_order_release);
}
