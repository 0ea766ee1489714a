#pragma once

// Tails and quantiles for tests and intervals. They never throw: a bad argument gives NaN.
namespace crowd {

// The chance of at most `hits` in so many trials.
double binomial_cdf(double hits, double trials, double rate);
double student_cdf(double t, double degrees);
double fisher_quantile(double share, double upper_degrees, double lower_degrees);

// How many standard errors each side of an estimate make an interval of this level.
double normal_reach(double level);
double student_reach(double level, double degrees);

}  // namespace crowd
