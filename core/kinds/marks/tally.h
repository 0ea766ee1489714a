#pragma once

#include <algorithm>
#include <cmath>
#include <span>
#include <vector>

namespace crowd::marks {

// Events, and the chances that they had.
struct Tally {
  double events = 0;
  double exposure = 0;

  void add(double more_events, double more_exposure) {
    events += more_events;
    exposure += more_exposure;
  }
  // As if `strength` more chances had fallen out at the rate `prior`.
  double rate(double prior, double strength) const {
    return (events + (strength * prior)) / (exposure + strength);
  }
};

// The most for a chance, whose odds must stay finite.
constexpr double kNearlySure = 1 - 1e-6;

// Each worker's rate, pulled toward the crowd's, and that toward `usual`.
struct WorkerRates {
  WorkerRates(std::span<const Tally> tallies, double usual, double most = HUGE_VAL) {
    constexpr double kUsualStrength = 3;
    constexpr double kCrowdStrength = 5;
    Tally all;
    for (const Tally& own : tallies) all.add(own.events, own.exposure);
    crowd = all.rate(usual, kUsualStrength);
    workers.reserve(tallies.size());
    for (const Tally& own : tallies)
      workers.push_back(std::min(own.rate(crowd, kCrowdStrength), most));
  }

  double crowd;
  std::vector<double> workers;
};

}  // namespace crowd::marks
