// Levenshtein's table is filled 64 cells at a time, as in Myers, A Fast Bit-Vector Algorithm for
// Approximate String Matching Based on Dynamic Programming, 1999.

#include "core/kinds/text/alignment.h"

#include <algorithm>

namespace crowd::text {
namespace {

// Takes off what both begin and end with. Returns the length of the common beginning.
std::size_t trim_common(Words& one, Words& other) {
  const auto head = static_cast<std::size_t>(std::ranges::mismatch(one, other).in1 - one.begin());
  std::size_t tail = 0;
  const std::size_t most = std::min(one.size(), other.size()) - head;
  while (tail < most && one[one.size() - 1 - tail] == other[other.size() - 1 - tail]) ++tail;
  one = one.subspan(head, one.size() - head - tail);
  other = other.subspan(head, other.size() - head - tail);
  return head;
}

Place place_before(std::size_t word) { return static_cast<Place>(2 * word); }
Place place_at(std::size_t word) { return place_before(word) + 1; }

}  // namespace

std::uint8_t Aligner::Positions::slot_of(std::uint32_t id) const {
  auto slot = static_cast<std::uint8_t>((id * 0x9E3779B1U) >> 24);
  while (masks_[slot] != 0 && ids_[slot] != id) ++slot;
  return slot;
}

void Aligner::Positions::set(Words block) {
  for (const std::uint8_t slot : std::span(used_).first(count_)) masks_[slot] = 0;
  count_ = block.size();
  for (std::size_t at = 0; at < block.size(); ++at) {
    const std::uint8_t slot = used_[at] = slot_of(block[at]);
    ids_[slot] = block[at];
    masks_[slot] |= std::uint64_t{1} << at;
  }
}

// Returns the distance. `rises`, unless null, gets each block's columns in turn.
std::uint32_t Aligner::fill_table(Words down, Words across, Rises* rises) {
  carries_.assign(across.size(), 1);  // The steps along the lowest row so far.
  for (std::size_t first = 0; first < down.size(); first += 64) {
    runtime_.poll(4 * across.size());
    const Words block = down.subspan(first, std::min<std::size_t>(64, down.size() - first));
    const std::size_t last = block.size() - 1;
    positions_.set(block);
    std::uint64_t rise = ~std::uint64_t{0};
    std::uint64_t fall = 0;
    for (std::size_t column = 0; column < across.size(); ++column) {
      const std::uint64_t rise_in = carries_[column] > 0 ? 1 : 0;
      const std::uint64_t fall_in = carries_[column] < 0 ? 1 : 0;
      const std::uint64_t equal = positions_.of(across[column]);
      const std::uint64_t seeds = equal | fall_in;
      const std::uint64_t level = (((seeds & rise) + rise) ^ rise) | seeds;
      const std::uint64_t rise_across = fall | ~(level | rise);
      const std::uint64_t fall_across = rise & level;
      carries_[column] =
          static_cast<int>((rise_across >> last) & 1) - static_cast<int>((fall_across >> last) & 1);
      const std::uint64_t rise_above = (rise_across << 1) | rise_in;
      rise = (fall_across << 1) | fall_in | ~(equal | fall | rise_above);
      fall = rise_above & (equal | fall);
      if (rises != nullptr) *rises++ = {rise, rise_across};
    }
  }
  auto total = static_cast<int>(down.size());
  for (const int step : carries_) total += step;
  return static_cast<std::uint32_t>(total);
}

std::uint32_t Aligner::distance(Words one, Words other) {
  runtime_.poll(one.size());
  trim_common(one, other);
  if (one.size() > other.size()) std::swap(one, other);
  return one.empty() ? static_cast<std::uint32_t>(other.size()) : fill_table(one, other, nullptr);
}

double Aligner::relative_distance(Words one, Words other) {
  return distance(one, other) /
         static_cast<double>(std::max({one.size(), other.size(), std::size_t{1}}));
}

double Aligner::unlikeness(WordId one, WordId other) {
  return relative_distance(transcripts_.letters(one), transcripts_.letters(other));
}

std::span<const Place> Aligner::align(Words answer, Words pivot) {
  runtime_.poll(answer.size());
  places_.resize(answer.size());
  Words down = answer;
  Words across = pivot;
  const std::size_t head = trim_common(down, across);
  for (std::size_t at = 0; at < head; ++at) places_[at] = place_at(at);
  for (std::size_t at = head + down.size(); at < answer.size(); ++at) {
    places_[at] = place_at(at + across.size() - down.size());
  }
  if (const std::size_t cells = (down.size() + 63) / 64 * across.size(); cells > rises_.size()) {
    runtime_.require_memory(16.0 * static_cast<double>(cells), "aligning two texts");
    rises_ = {};
    rises_.resize(cells);
  }
  if (!across.empty()) fill_table(down, across, rises_.data());
  for (std::size_t row = down.size(), column = across.size(); row > 0;) {
    const std::size_t word = row - 1;
    const std::uint64_t bit = std::uint64_t{1} << (word % 64);
    Rises cell{bit, 0};
    if (column > 0) {
      const bool is_equal = down[word] == across[column - 1];
      cell = is_equal ? Rises{0, 0} : rises_[(word / 64 * across.size()) + column - 1];
    }
    if ((cell.down & bit) != 0) {
      places_[head + --row] = place_before(head + column);
    } else if ((cell.across & bit) != 0) {
      --column;
    } else {
      places_[head + --row] = place_at(head + --column);
    }
  }
  return places_;
}

// Aligns two stretches, which begin at these words, anew. A gap costs 1, and a changed word from
// 0.5 to 1.5 by its letters, or 0.25 as a rival.
void Aligner::realign(Words answer, Words pivot, std::size_t answer_at, std::size_t pivot_at,
                      std::span<const Rivals> rivals) {
  constexpr std::size_t kMostCells = 2500;
  constexpr double kLeastChange = 0.5;
  constexpr double kRivalChange = 0.25;
  const std::size_t cells = answer.size() * pivot.size();
  if (cells <= 1 || cells > kMostCells) return;
  const std::size_t width = pivot.size() + 1;
  costs_.resize((answer.size() + 1) * width);
  const auto cost = [&](std::size_t row, std::size_t column) -> double& {
    return costs_[(row * width) + column];
  };
  for (std::size_t column = 0; column < width; ++column) {
    cost(0, column) = static_cast<double>(column);
  }
  for (std::size_t row = 1; row <= answer.size(); ++row) {
    cost(row, 0) = static_cast<double>(row);
    for (std::size_t column = 1; column < width; ++column) {
      double best = 1 + std::min(cost(row - 1, column), cost(row, column - 1));
      const double before = cost(row - 1, column - 1);
      if (answer[row - 1] == pivot[column - 1]) {
        best = std::min(best, before);
      } else if (!rivals.empty() && rivals[pivot_at + column - 1].has(answer[row - 1])) {
        best = std::min(best, before + kRivalChange);
      } else if (before + kLeastChange < best) {
        best =
            std::min(best, before + kLeastChange + unlikeness(answer[row - 1], pivot[column - 1]));
      }
      cost(row, column) = best;
    }
  }
  for (std::size_t row = answer.size(), column = pivot.size(); row > 0;) {
    if (column == 0 || cost(row, column) >= 1 + cost(row - 1, column)) {
      places_[answer_at + --row] = place_before(pivot_at + column);
    } else if (cost(row, column) >= 1 + cost(row, column - 1)) {
      --column;
    } else {
      places_[answer_at + --row] = place_at(pivot_at + --column);
    }
  }
}

// Two matching words in a row stay where they are, which keeps long texts cheap.
std::span<const Place> Aligner::align_by_spelling(Words answer, Words pivot,
                                                  std::span<const Rivals> rivals) {
  align(answer, pivot);
  const auto matches = [&](std::size_t at) {
    return is_at_word(places_[at]) && pivot[places_[at] / 2] == answer[at];
  };
  std::size_t answer_at = 0;
  std::size_t pivot_at = 0;
  for (std::size_t at = 0; at < answer.size(); ++at) {
    if (!matches(at)) continue;
    const std::size_t word = places_[at] / 2;
    if (at != answer_at || word != pivot_at) {
      const bool goes_on = at + 1 < answer.size()
                               ? matches(at + 1) && places_[at + 1] == place_at(word + 1)
                               : word + 1 == pivot.size();
      if (!goes_on) continue;
      realign(answer.subspan(answer_at, at - answer_at), pivot.subspan(pivot_at, word - pivot_at),
              answer_at, pivot_at, rivals);
    }
    answer_at = at + 1;
    pivot_at = word + 1;
  }
  realign(answer.subspan(answer_at), pivot.subspan(pivot_at), answer_at, pivot_at, rivals);
  return places_;
}

Edits Aligner::edits(Words answer, Words reference) {
  Edits found{.length = static_cast<float>(reference.size())};
  align(answer, reference);
  for (std::size_t at = 0; at < answer.size(); ++at) {
    if (!is_at_word(places_[at])) {
      ++found.added;
    } else if (reference[places_[at] / 2] != answer[at]) {
      ++found.changed;
    }
  }
  found.dropped = found.length + found.added - static_cast<float>(answer.size());
  return found;
}

}  // namespace crowd::text
