#include "events/doctor/doctor.h"

#include "base/file.h"

#include <string.h>

#define CPU_FOLDER "sys/devices/system/cpu"

/* Half a CPU's worth of other work is enough to show in times. */
#define LOAD_NOISY 0.5

static void governor_check(struct check *check, const struct machine *machine)
{
    string_list policies = {0}, scaling = {0};
    bool known = false;
    folder_list(&policies, "%s/" CPU_FOLDER "/cpufreq", machine->root);
    ARRAY_EACH (policy, &policies) {
        char *name =
            file_read("%s/" CPU_FOLDER "/cpufreq/%s/scaling_governor", machine->root, *policy);
        known = known || name;
        if (name && strcmp(name, "performance") != 0 && !string_list_has(&scaling, name))
            string_list_add(&scaling, name);
        free(name);
    }
    char *names = string_list_join(&scaling, " and ");
    if (!known)
        check_conclude(check, CHECK_UNKNOWN, NULL, "the kernel does not control the frequency");
    else if (scaling.count)
        check_conclude(check, CHECK_WARNING,
                       "run `echo performance | sudo tee /" CPU_FOLDER
                       "/cpufreq/policy*/scaling_governor`",
                       "the governor is %s, so the frequency follows the load", names);
    else
        check_conclude(check, CHECK_OK, NULL, "the governor is performance on every CPU");
    free(names);
    string_list_free(&scaling);
    string_list_free(&policies);
}

static void turbo_check(struct check *check, const struct machine *machine)
{
    int no_turbo = machine_number(machine, CPU_FOLDER "/intel_pstate/no_turbo", -1);
    int on = no_turbo >= 0 ? !no_turbo : machine_number(machine, CPU_FOLDER "/cpufreq/boost", -1);
    if (on >= 0)
        check->value = on;
    if (on < 0)
        check_conclude(check, CHECK_UNKNOWN, NULL, "the kernel has no switch for it");
    else if (on)
        check_conclude(check, CHECK_WARNING,
                       no_turbo >= 0 ? "run `echo 1 | sudo tee /" CPU_FOLDER
                                       "/intel_pstate/no_turbo`"
                                     : "run `echo 0 | sudo tee /" CPU_FOLDER "/cpufreq/boost`",
                       "turbo is on, so the frequency depends on heat and on the other cores");
    else
        check_conclude(check, CHECK_OK, NULL, "turbo is off");
}

static void smt_check(struct check *check, const struct machine *machine)
{
    int active = machine_number(machine, CPU_FOLDER "/smt/active", -1);
    if (active >= 0)
        check->value = active;
    if (active < 0)
        check_conclude(check, CHECK_UNKNOWN, NULL, "the kernel does not tell");
    else if (active)
        check_conclude(check, CHECK_WARNING,
                       "run `echo off | sudo tee /" CPU_FOLDER "/smt/control`",
                       "SMT is on, so other work may share the benchmark's core");
    else
        check_conclude(check, CHECK_OK, NULL, "no two CPUs are known to share a core");
}

static void load_check(struct check *check, const struct machine *machine)
{
    char *text = file_read("%s/proc/loadavg", machine->root), *end = text;
    double load = text ? strtod(text, &end) : 0;
    if (end == text) {
        check_conclude(check, CHECK_UNKNOWN, NULL, "the kernel does not tell");
    } else {
        bool noisy = load > LOAD_NOISY;
        check->value = load;
        check_conclude(check, noisy ? CHECK_WARNING : CHECK_OK,
                       noisy ? "stop other work, or keep it off the benchmark's CPUs with taskset"
                             : NULL,
                       "the load over the last minute was %.2f", load);
    }
    free(text);
}

static void hypervisor_check(struct check *check, const struct machine *machine)
{
    if (machine_is_virtual(machine))
        check_conclude(
            check, CHECK_WARNING,
            "use a dedicated host, or judge by instructions, faults or system calls",
            "this is a virtual machine: its host's other work is unseen and moves times");
    else
        check_conclude(check, CHECK_OK, NULL, "none was found");
}

void doctor_check_noise(struct doctor_report *report, const struct machine *machine)
{
    governor_check(doctor_report_add(report, TOPIC_NOISE, "governor"), machine);
    turbo_check(doctor_report_add(report, TOPIC_NOISE, "turbo"), machine);
    smt_check(doctor_report_add(report, TOPIC_NOISE, "smt"), machine);
    load_check(doctor_report_add(report, TOPIC_NOISE, "load"), machine);
    hypervisor_check(doctor_report_add(report, TOPIC_NOISE, "hypervisor"), machine);
}
