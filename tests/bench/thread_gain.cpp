// Times the fit alone on one thread and on two, on the standard crowd, for threads.py.
//
// The arguments are a method, its options and a number of turns. Each turn prints the seconds of a
// fit on one thread, of a fit on two, and of two one-thread fits side by side.

#include <chrono>
#include <future>
#include <iostream>
#include <stdexcept>
#include <string>

#include "tests/support/crowds.h"

namespace crowd {
namespace {

template <class Work>
void print_seconds(const Work& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
  std::cout << taken.count() << ' ';
}

void run_turns(std::string_view method, std::string_view options, int turns) {
  const CrowdDesign standard{.items = 1000000, .workers = 5000, .classes = 4, .seed = 1};
  const Problem problem{test::simulated(standard).votes, Options::parse(options)};
  const auto fit = [&](unsigned threads) {
    return make_context({.threads = threads}).fit(method, problem);
  };
  for (int turn = 0; turn < turns; ++turn) {
    Fit alone;
    Fit shared;
    print_seconds([&] { alone = fit(1); });
    print_seconds([&] { shared = fit(2); });
    if (alone.posterior != shared.posterior) throw std::runtime_error("threads changed the result");
    print_seconds([&] {
      auto other = std::async(std::launch::async, fit, 1U);
      fit(1);
      other.get();
    });
    std::cout << '\n';
  }
}

}  // namespace
}  // namespace crowd

int main(int count, char** arguments) try {
  if (count != 4) throw std::invalid_argument("usage: thread_gain METHOD OPTIONS TURNS");
  crowd::run_turns(arguments[1], arguments[2], std::stoi(arguments[3]));
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
