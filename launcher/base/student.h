/* Student's t distribution. */
#pragma once

/* The probability that Student's t with that many degrees of freedom lies outside [-t, t]. */
double student_tail(double t, double freedom);

/* The inverse of student_tail, for a tail in (0, 1): 0.05 gives the 97.5% quantile. */
double student_critical(double tail, double freedom);
