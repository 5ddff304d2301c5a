/* Calls perf_event_open, and explains its errors. */
#pragma once

#include "model/metric.h"

#include <linux/perf_event.h>
#include <sys/types.h>

/* A close-on-exec descriptor, or -errno. */
int event_open(const struct perf_event_attr *attr, pid_t pid, int cpu, int group_fd);

/* Why that call gave that errno, with the remedy. The caller frees it. */
char *event_open_explain(const struct perf_event_attr *attr, pid_t pid, int errnum,
                         enum metric_status *status);
