#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

#include "tests/support/crowds.h"

// Random crowds of the kind that users have every day, on which a plain vote does well.
namespace crowd::test {

enum class CrowdRange : std::uint8_t {
  ordinary,     // 2 to 15 classes, 3 to 150 workers, 150 to 1,200 items, 3 votes up to everyone.
  large_easy,   // 5,000 to 20,000 items, and workers who are at least 85% right.
  two_workers,  // Both see every item.
  screening,    // One worker sees every item, and the others only those outside class 0.
};

struct RandomCrowd : LabelSet {
  std::string description;
};

// Each trait is drawn on its own: the balance of the classes, the workers' accuracy, up to a third
// of them weak and those related or not, workers who lean to one class, and hard items.
RandomCrowd random_crowd(CrowdRange range, std::uint64_t seed);

// The ways in which people choose the items whose answer they give.
enum class Pick : std::uint8_t { random, errors, review, review_errors, one_class, easy, mixed };
constexpr std::array<std::string_view, 7> kPickNames = {
    "at random", "errors",       "the review queue",        "errors in the review queue",
    "one class", "surest items", "errors among random ones"};

// The true classes of 1 to 200 items, a third of all at most, as someone who has seen `unpinned`
// might pick them. The other items get kNoClass.
std::vector<ClassId> pick_gold(const LabelSet& set, const Posterior& unpinned, Pick pick,
                               std::uint64_t seed);

// For each way, how many points of error those pins add under `auto`, on the other items.
std::array<double, kPickNames.size()> costs_of_pinning(const LabelSet& set, std::uint64_t seed);

// The known answers without those in `gold`.
std::vector<ClassId> without(std::vector<ClassId> truth, const std::vector<ClassId>& gold);

}  // namespace crowd::test
