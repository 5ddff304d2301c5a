/* Turns the commands of --control into marks, on the launcher's own readings. */
#include "capture/capture.h"

#include <string.h>

static void remote_mark(struct capture *capture, enum mark_kind kind, unsigned flags, bool at_start)
{
    const struct interval_reader *meter = &capture->meter;
    struct mark mark = {.kind = kind,
                        .flags = flags | MARK_TREE | MARK_NO_OPS,
                        .writer = REMOTE_WRITER,
                        .tid = 1,
                        .time_ns = at_start ? 0 : meter->time_ns,
                        .progress = at_start ? 0 : agent_server_progress(&capture->agents),
                        .text = capture->request.remote_name,
                        .text_size = kind == MARK_BEGIN ? strlen(capture->request.remote_name) : 0,
                        .counts = at_start ? meter->first : meter->counts};
    capture->relay.mark(capture, &mark);
    capture->remote_state = kind == MARK_BEGIN ? REMOTE_ON : REMOTE_OFF;
}

static void remote_switch(struct capture *capture, bool on)
{
    /* perf counts from the start unless it is told not to, so a first disable ends a window. */
    if (!on && capture->remote_state == REMOTE_UNUSED && !capture->request.remote_starts_disabled)
        remote_mark(capture, MARK_BEGIN, 0, true);
    if (on == (capture->remote_state == REMOTE_ON))
        return;
    unsigned flags = interval_reader_read(&capture->meter) ? 0 : MARK_UNREAD;
    if (capture->request.tap)
        capture->request.tap->collect(capture->request.tap->context);
    remote_mark(capture, on ? MARK_BEGIN : MARK_END, flags, false);
}

void capture_remote_serve(struct capture *capture)
{
    enum fifo_command command = control_fifo_next(capture->request.remote);
    if (command == FIFO_ENABLE || command == FIFO_DISABLE)
        remote_switch(capture, command == FIFO_ENABLE);
    else if (command == FIFO_UNKNOWN)
        capture_warn(capture,
                     "--control got a command that is not enable, disable or ping, and ignored it");
    if (command != FIFO_NOTHING)
        control_fifo_acknowledge(capture->request.remote);
}

void capture_remote_finish(struct capture *capture, bool valid)
{
    if (capture->remote_state == REMOTE_UNUSED && capture->request.remote_starts_disabled &&
        !capture->agent_marked) {
        capture_warn(capture, "no enable command came through --control, so nothing was counted");
        remote_mark(capture, MARK_BEGIN, MARK_PAUSED, false);
    }
    if (capture->remote_state == REMOTE_ON)
        remote_mark(capture, MARK_END, valid ? 0 : MARK_UNREAD, false);
}
