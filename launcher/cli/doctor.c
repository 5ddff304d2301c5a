#include "events/doctor/doctor.h"
#include "cli/commands.h"
#include "cli/message.h"
#include "cli/output.h"
#include "writers/doctor.h"

static const struct option_spec output_options[] = OUTPUT_OPTIONS("table or json", "");

static const struct option_group groups[] = {{"Output", output_options, 0}, {0}};

static int doctor_perform(void *outputs, const string_list *operands)
{
    if (operands->count)
        return message_fail(EXIT_ERROR, "doctor takes no argument, but was given '%s'",
                            operands->items[0]);
    if (outputs_prepare(outputs, doctor_formats, OUTPUT_STDOUT) < 0)
        return EXIT_ERROR;
    struct machine machine = MACHINE_REAL;
    struct doctor_report report = {0};
    doctor_check_counting(&report, &machine);
    doctor_check_noise(&report, &machine);
    int status = outputs_write(outputs, &report) < 0 ? EXIT_ERROR : 0;
    doctor_report_free(&report);
    machine_free(&machine);
    return status;
}

static int doctor_main(int argc, char **argv)
{
    struct outputs outputs = {0};
    int status = command_run(&doctor_command, argc, argv, &outputs, doctor_perform);
    outputs_free(&outputs);
    return status;
}

const struct command doctor_command = {
    .name = "doctor",
    .usage = "[OPTIONS]",
    .summary = "tell what this machine allows, what makes it noisy, and how to fix each",
    .groups = groups,
    .failure_status = EXIT_ERROR,
    .main = doctor_main,
};
