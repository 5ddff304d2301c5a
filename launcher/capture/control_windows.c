#include "capture/control_windows.h"

#include <string.h>

void control_windows_init(struct control_windows *control, struct run_context *run,
                          struct interval_reader *reader, const struct agent_server *server)
{
    *control = (struct control_windows){.run = run, .reader = reader, .server = server};
}

static void mark_send(struct control_windows *control, enum mark_kind kind, unsigned flags,
                      bool at_start)
{
    const struct interval_reader *reader = control->reader;
    const char *name = control->run->request->name;
    struct mark mark = {.kind = kind,
                        .flags = flags | MARK_TREE | MARK_NO_OPS,
                        .client = FIFO_CLIENT,
                        .tid = 1,
                        .time_ns = at_start ? 0 : reader->time_ns,
                        .progress = at_start ? 0 : agent_server_progress(control->server),
                        .text = name,
                        .text_size = kind == MARK_BEGIN ? strlen(name) : 0,
                        .counts = at_start ? reader->first : reader->counts};
    run_context_mark(control->run, &mark);
    control->used = true;
    control->open = kind == MARK_BEGIN;
}

static void window_switch(struct control_windows *control, bool open)
{
    const struct capture_request *request = control->run->request;
    /* perf counts from the start unless it is told not to, so a first disable ends a window. */
    if (!open && !control->used && !request->starts_disabled)
        mark_send(control, MARK_BEGIN, 0, true);
    if (open == control->open)
        return;
    unsigned flags = interval_reader_read(control->reader) ? 0 : MARK_UNREAD;
    if (request->sampling)
        request->sampling->collect(request->sampling->context);
    mark_send(control, open ? MARK_BEGIN : MARK_END, flags, false);
}

void control_windows_serve(struct control_windows *control)
{
    const struct run_context *run = control->run;
    enum fifo_command command = control_fifo_next(run->request->fifo);
    if (command == FIFO_ENABLE || command == FIFO_DISABLE)
        window_switch(control, command == FIFO_ENABLE);
    else if (command == FIFO_UNKNOWN)
        run_context_warn(
            run, "--control got a command that is not enable, disable or ping, and ignored it");
    if (command != FIFO_NOTHING)
        control_fifo_acknowledge(run->request->fifo);
}

void control_windows_finish(struct control_windows *control, bool valid)
{
    const struct run_context *run = control->run;
    if (!control->used && run->request->starts_disabled && !run->agent_marked) {
        run_context_warn(run, "no enable command came through --control, so nothing was counted");
        mark_send(control, MARK_BEGIN, MARK_PAUSED, false);
    }
    if (control->open)
        mark_send(control, MARK_END, valid ? 0 : MARK_UNREAD, false);
}
