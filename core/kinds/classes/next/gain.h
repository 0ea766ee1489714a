#pragma once

#include <cstdint>
#include <span>

namespace crowd {

// How much a worker's vote is expected to raise the sum of an item's squared probabilities. The
// arguments are as in OpenItem and WorkerProfile; a worker without a confusion gains nothing.
double expected_gain(std::span<const double> probabilities, std::span<const double> confusion,
                     std::uint32_t classes);

}  // namespace crowd
