/* Turns the commands of --control into marks, on the launcher's own readings. */
#pragma once

#include "capture/agent_link/server.h"
#include "capture/interval_reader.h"

struct control_windows {
    struct run_context *run;
    struct interval_reader *reader;
    const struct agent_server *server; /* tells the progress */
    bool used, open;
};

void control_windows_init(struct control_windows *control, struct run_context *run,
                          struct interval_reader *reader, const struct agent_server *server);
void control_windows_serve(struct control_windows *control);

/* Closes an open window with the run's last reading; valid tells whether that succeeded. */
void control_windows_finish(struct control_windows *control, bool valid);
