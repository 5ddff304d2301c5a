/* Sums the ranks of a parallel job into one result: the n-th runs of all ranks form its n-th run.
 *
 * Counts are summed, `time` is that of the slowest rank, and each rank's total becomes a row.
 * Operations are summed too, since each rank counts its own; where nobody counted any, the job is
 * one operation, as a single process is. A count that any rank lacks is missing for the job. */
#pragma once

#include "base/error.h"
#include "base/id_list.h"
#include "model/result.h"

struct job {
    struct result result;
    id_list ranks;
    size_t whole_runs; /* that every rank has */
};

/* The job's result must have been initialised. Fails only at a limit. */
int job_add_rank(struct job *job, const struct result *part, struct error *error);

/* Drops the values of runs that some rank lacks, and warns of gaps among the ranks. */
void job_finish(struct job *job);

void job_free(struct job *job);
