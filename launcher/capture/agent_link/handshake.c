#include "capture/agent_link/handshake.h"

#include <string.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <sys/socket.h>

static bool terms_fit(const struct mark_decoder *decoder)
{
    size_t own_counters = 0, own_groups = decoder->own ? decoder->own->slots.count : 0;
    for (size_t i = 0; i < own_groups; i++)
        own_counters += decoder->own->slots.items[i].group->members.count;
    size_t words = RECORD_HEAD_WORDS + mark_decoder_reading_words(decoder, decoder->tree) +
                   mark_decoder_reading_words(decoder, decoder->own) + CONTROL_TEXT_MAX_BYTES / 8;
    return MAX(decoder->tree->slots.count, own_groups) <= CONTROL_GROUPS_MAX &&
           own_counters <= CONTROL_COUNTERS_MAX && words <= RECORD_MAX_WORDS;
}

static void own_counters_add(struct control_reply *reply, const struct counters *counters,
                             const struct read_slot *slot)
{
    for (size_t i = 0; i < slot->group->members.count; i++) {
        struct control_counter *counter = &reply->counters[reply->counter_count++];
        struct perf_event_attr attr = counters_attr(counters, slot->group, i);
        attr.size = MIN(sizeof attr, sizeof counter->attr);
        memcpy(counter->attr, &attr, attr.size);
        counter->cpu = slot->cpu;
        counter->leads = i == 0;
    }
}

bool handshake_compose(struct control_reply *reply, const struct counters *counters,
                       const struct mark_decoder *decoder)
{
    reply->magic = CONTROL_MAGIC;
    reply->version = CONTROL_VERSION;
    if (!terms_fit(decoder)) {
        reply->flags = CONTROL_NO_MARKS;
        return false;
    }
    reply->flags = (decoder->usage ? CONTROL_USAGE : 0) |
                   (decoder->tree->slots.count ? 0 : CONTROL_CPU_CLOCK) |
                   (counters->inheritance == INHERIT_ALL ? CONTROL_CHILDREN : 0);
    reply->tree_words = (uint32_t)mark_decoder_reading_words(decoder, decoder->tree);
    reply->own_words = (uint32_t)mark_decoder_reading_words(decoder, decoder->own);
    ARRAY_EACH (slot, &decoder->tree->slots) {
        struct control_group *group = &reply->groups[reply->group_count++];
        ioctl(slot->fd, PERF_EVENT_IOC_ID, &group->id);
        group->words = read_slot_words(slot);
    }
    for (size_t i = 0; decoder->own && i < decoder->own->slots.count; i++)
        own_counters_add(reply, counters, &decoder->own->slots.items[i]);
    return true;
}

void handshake_send(int fd, const struct control_reply *reply, int page_fd,
                    const struct read_layout *tree)
{
    int fds[CONTROL_GROUPS_MAX + 1] = {page_fd};
    for (size_t i = 0; i < reply->group_count; i++)
        fds[i + 1] = tree->slots.items[i].fd;
    size_t fds_bytes = (reply->group_count + 1) * sizeof *fds;
    union {
        struct cmsghdr header;
        char space[CMSG_SPACE(sizeof fds)];
    } control = {.space = {0}};
    control.header = (struct cmsghdr){CMSG_LEN(fds_bytes), SOL_SOCKET, SCM_RIGHTS};
    memcpy(control.space + CMSG_LEN(0), fds, fds_bytes);
    struct iovec part = {(void *)reply, offsetof(struct control_reply, counters) +
                                            reply->counter_count * sizeof *reply->counters};
    struct msghdr message = {.msg_iov = &part,
                             .msg_iovlen = 1,
                             .msg_control = &control,
                             .msg_controllen = CMSG_SPACE(fds_bytes)};
    sendmsg(fd, &message, MSG_NOSIGNAL | MSG_DONTWAIT);
}
