/* A marked window while it is open: members of one name that overlap, from any threads.
 *
 * Members that read the same counters share a strand, which counts while any of them is active. In
 * tree scope there is one strand, in thread scope one for each thread. A member may never close, as
 * when its process is killed, so each stretch of a strand stays pending with the youngest active
 * member, and only joins the window's sum when a member that covers it closes. */
#pragma once

#include "analysis/windows/breakdown.h"

struct window_part {
    struct strand *strand;
    struct window_part *elder, *younger;
    bool active, was_active, has_shared;
    int64_t first_ns, last_ns;        /* of being active */
    uint64_t tree_cpu_ns, own_cpu_ns; /* at its begin */
    struct count_sum *alone, *shared; /* pending: while no other member was active; while one was */
};

struct strand {
    struct window *window;
    struct window_part *youngest;
    int32_t tid; /* 0: the whole tree */
    size_t active;
    const void *first_thread;
    bool unordered;                 /* several threads read its counters */
    struct count_sum *start, *last; /* readings: where it last became active, and the latest */
};

struct window {
    size_t width;
    struct count_sum *sum;
    struct breakdown shares; /* of the sum, by thread */
    struct strand *tree_strand;
    size_t open, active, closed; /* members; closed ones only if they were ever active */
    double ops;
    int64_t first_ns, last_ns;            /* of the closed members */
    uint64_t tree_first_ns, tree_last_ns; /* the tree's CPU time at the edges */
    double own_cpu_ns;                    /* the members' share of it */
    bool warmup, discarded, unread, uncounted_ops;
    unsigned disturbances;
    uint32_t benchmark;
    void *listener_state;
};

struct window *window_create(size_t width);
void window_free(struct window *window);

/* Adds a paused member to a strand, or where that is NULL to a new one. thread is only compared. */
struct window_part *window_join(struct window *window, struct strand *strand, int32_t tid,
                                const void *thread);

/* Both take the reading of the member's mark. */
void member_start(struct window_part *member, const struct count_sum *reading);
void member_stop(struct window_part *member, const struct count_sum *reading);

/* Both free the member, and its strand with the last one. To be closed it must be stopped. */
void member_close(struct window_part *member);
void member_drop(struct window_part *member);
