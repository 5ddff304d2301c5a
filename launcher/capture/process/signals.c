#include "capture/process/signals.h"

#include "base/array.h"

#include <errno.h>
#include <string.h>
#include <sys/signalfd.h>
#include <unistd.h>

static const int relayed[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGUSR1, SIGUSR2};

static bool signal_is_ignored(int number)
{
    struct sigaction action;
    return sigaction(number, NULL, &action) == 0 && action.sa_handler == SIG_IGN;
}

int signals_take(struct signals *signals, struct error *error)
{
    *signals = (struct signals){.found_sigchld_ignored = signal(SIGCHLD, SIG_DFL) == SIG_IGN};
    sigset_t taken;
    sigemptyset(&taken);
    sigaddset(&taken, SIGCHLD);
    for (size_t i = 0; i < COUNT_OF(relayed); i++)
        if (!signal_is_ignored(relayed[i]))
            sigaddset(&taken, relayed[i]);
    signals->fd = signalfd(-1, &taken, SFD_CLOEXEC | SFD_NONBLOCK);
    if (signals->fd < 0)
        return error_set(error, "cannot watch for signals: %s", strerror(errno));
    sigaddset(&taken, SIGPIPE);
    sigaddset(&taken, SIGXFSZ);
    sigprocmask(SIG_BLOCK, &taken, &signals->found_mask);

    getrlimit(RLIMIT_NOFILE, &signals->found_files);
    rlim_t most = signals->found_files.rlim_max;
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){most, most});
    return 0;
}

void signals_handle(struct signals *signals, pid_t command)
{
    struct signalfd_siginfo info;
    while (read(signals->fd, &info, sizeof info) == sizeof info) {
        int number = (int)info.ssi_signo;
        if (number == SIGCHLD)
            continue;
        if (!signals->interrupt && number != SIGUSR1 && number != SIGUSR2)
            signals->interrupt = number;
        /* The terminal sends its keys' signals to the whole process group. */
        bool has_it =
            info.ssi_code == SI_KERNEL && number != SIGHUP && getpgid(command) == getpgrp();
        if (command > 0 && !has_it)
            kill(command, number);
    }
}

void signals_restore(const struct signals *signals)
{
    if (signals->found_sigchld_ignored)
        signal(SIGCHLD, SIG_IGN);
    setrlimit(RLIMIT_NOFILE, &signals->found_files);
    sigprocmask(SIG_SETMASK, &signals->found_mask, NULL);
}
