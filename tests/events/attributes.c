/* attributes EVENT...: prints what each name resolves to, a line of JSON each, whether or not this
 * machine could count it. */
#include "events/names/resolve.h"

#include <stdio.h>

static void attr_print(const struct perf_event_attr *attr)
{
    printf(
        "{\"type\": %u, \"config\": %llu, \"config1\": %llu, \"config2\": %llu, "
        "\"exclude_user\": %d, \"exclude_kernel\": %d, \"exclude_hv\": %d, \"exclude_idle\": %d, "
        "\"exclude_host\": %d, \"exclude_guest\": %d, \"precise_ip\": %d}\n",
        attr->type, attr->config, attr->config1, attr->config2, attr->exclude_user,
        attr->exclude_kernel, attr->exclude_hv, attr->exclude_idle, attr->exclude_host,
        attr->exclude_guest, attr->precise_ip);
}

int main(int argc, char **argv)
{
    struct machine machine = MACHINE_REAL;
    int status = 0;
    for (int i = 1; i < argc && status == 0; i++) {
        struct event event;
        struct error error;
        status = event_resolve_one(&event, &machine, argv[i], &error);
        if (status < 0)
            fprintf(stderr, "%s\n", error.text);
        else if (event_needs_counter(&event))
            attr_print(&event.encodings.items[0].attr);
        else
            puts("null");
        event_free(&event);
    }
    machine_free(&machine);
    return status < 0;
}
