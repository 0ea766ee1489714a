// Scores methods on random crowds, for methods.py.
//
// The arguments are a CrowdRange as a number, the first seed, the number of crowds, and methods.
// For each crowd it prints a line of tab-separated fields: the seed, each method's error in
// percent, or nothing if the method cannot fit that crowd, and the crowd's description.

#include <iostream>

#include "tests/support/method_errors.h"

int main(int argc, char** argv) try {
  using namespace crowd::test;
  const std::vector<std::string> arguments(argv + 1, argv + argc);
  const auto range = static_cast<CrowdRange>(std::stoi(arguments.at(0)));
  const std::uint64_t first = std::stoull(arguments.at(1));
  const std::uint64_t end = first + std::stoull(arguments.at(2));
  for (std::uint64_t seed = first; seed < end; ++seed) {
    const RandomCrowd set = random_crowd(range, seed);
    std::cout << seed << '\t';
    for (const std::string& method : std::span(arguments).subspan(3)) {
      if (const auto error = method_error(crowd::find_estimator(method), set)) std::cout << *error;
      std::cout << '\t';
    }
    std::cout << set.description << '\n' << std::flush;
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
