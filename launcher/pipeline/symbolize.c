#include "pipeline/symbolize.h"

/* Each object that is held takes a descriptor. */
enum { HELD_MAX = 256, PROBLEMS_MAX = 16 };

void symbolizer_catch_up(struct symbolizer *symbolizer, const struct process_table *processes)
{
    for (size_t id = symbolizer->objects.count; id < processes->objects.count; id++) {
        bool known = id == OBJECT_ID_KERNEL && symbolizer->kernel;
        struct object_names *names =
            known ? symbolizer->kernel
                  : object_names_create(&processes->objects.items[id], id < HELD_MAX);
        if (id == OBJECT_ID_KERNEL)
            symbolizer->kernel = names;
        *array_push(&symbolizer->objects) = names;
    }
}

static struct frame place_name(struct symbolizer *symbolizer, struct code_place place)
{
    if (place.object == OBJECT_ID_OTHER)
        return (struct frame){.object = NAME_OTHER, .symbol = NAME_OTHER};
    return object_names_frame(symbolizer->objects.items[place.object], place.place);
}

void symbolizer_apply(struct symbolizer *symbolizer, const struct raw_stacks *stacks,
                      struct profile *into)
{
    if (!stacks->sums.count)
        return;
    struct frame *frames = xcalloc(PROFILE_DEPTH_MAX, sizeof *frames);
    for (size_t i = 0; i < stacks->sums.count; i++) {
        const struct raw_stack *stack = raw_stacks_get(stacks, i);
        for (size_t level = 0; level < stack->depth; level++)
            frames[level] = place_name(symbolizer, stack->places[level]);
        profile_add(into, stack->thread, stack->tid, frames, stack->depth, stacks->sums.items[i]);
    }
    free(frames);
}

void symbolizer_end_run(struct symbolizer *symbolizer)
{
    ARRAY_EACH (names, &symbolizer->objects) {
        const char *problem = object_names_problem(*names);
        if (problem && symbolizer->problems.count < PROBLEMS_MAX &&
            !string_list_has(&symbolizer->problems, problem))
            string_list_add(&symbolizer->problems, problem);
        if (*names != symbolizer->kernel)
            object_names_free(*names);
    }
    array_free(&symbolizer->objects);
}

void symbolizer_free(struct symbolizer *symbolizer)
{
    symbolizer_end_run(symbolizer);
    object_names_free(symbolizer->kernel);
    string_list_free(&symbolizer->problems);
}
