// What pinning true labels costs `auto` on ordinary crowds, for auto.py.
//
// The arguments are the first seed and the number of crowds. It prints the ways of picking, and
// then a line of their costs for each crowd, separated by tabs.

#include <iostream>

#include "core/base/text.h"
#include "tests/support/ordinary_crowds.h"

int main(int argc, char** argv) try {
  using namespace crowd::test;
  const std::vector<std::string> arguments(argv + 1, argv + argc);
  const std::uint64_t first = std::stoull(arguments.at(0));
  std::cout << crowd::join(kPickNames, "\t") << '\n';
  for (std::uint64_t seed = first; seed < first + std::stoull(arguments.at(1)); ++seed) {
    std::vector<std::string> costs;
    for (const double cost : costs_of_pinning(random_crowd(CrowdRange::ordinary, seed), seed)) {
      costs.push_back(crowd::format_number(cost));
    }
    std::cout << crowd::join(costs, "\t") << '\n';
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
