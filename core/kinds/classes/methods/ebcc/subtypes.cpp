#include "core/kinds/classes/methods/ebcc/subtypes.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/base/random.h"
#include "core/math/log_sum.h"
#include "core/port/cpu.h"
#include "core/port/simd.h"

namespace crowd {
namespace {

// Items go through each step together, so that one's long chain of arithmetic hides another's.
constexpr std::size_t kBatch = 8;
constexpr std::ptrdiff_t kVotesAhead = 12;
constexpr std::size_t kCachedCells = 1 << 15;

// One run of items. Vectors is the width of a row in vectors, or 0 for any.
template <std::size_t Vectors>
class Pass {
 public:
  Pass(const Votes& votes, const EbccLayout& layout, double* counts)
      : votes_(votes), layout_(layout), counts_(counts), beliefs_(kBatch * layout.width) {}

  CROWD_KERNEL void draw(ItemId begin, ItemId end, const Posterior& shares, std::uint64_t seed) {
    const std::size_t subtypes = layout_.subtypes;
    for (ItemId item = begin; item < end; ++item) {
      Random random(seed, item);
      // A flat Dirichlet draw is a set of exponential draws, scaled.
      for (float& part : std::span(beliefs_).first(width())) {
        part = (static_cast<float>(static_cast<std::int32_t>(random() >> 41)) + 0.5F) * 0x1p-23F;
      }
      for (std::size_t q = 0; q < width() / 8; ++q) belief(0)[q] = -simd_log(belief(0)[q]);
      for (std::size_t k = 0; k < layout_.classes; ++k) {
        const auto parts = std::span(beliefs_).subspan(k * subtypes, subtypes);
        const float scale = static_cast<float>(shares.row(item)[k]) / total_of(parts);
        for (float& part : parts) part *= scale;
      }
      count(item, belief(0));
    }
  }

  CROWD_KERNEL void infer(ItemId begin, ItemId end, const float* scores, double tol,
                          Posterior& posterior) {
    LogSum evidence;
    std::size_t moved = 0;
    for (; begin < end; begin += kBatch) {
      const std::size_t size = std::min<std::size_t>(kBatch, end - begin);
      for (std::size_t at = 0; at < size; ++at) {
        evidence.add_log(score(begin + at, scores, belief(at)));
      }
      for (std::size_t q = 0; q < size * width() / 8; ++q) belief(0)[q] = simd_exp(belief(0)[q]);
      for (std::size_t at = 0; at < size; ++at) evidence.add(normalise(belief(at)));
      for (std::size_t at = 0; at < size; ++at) {
        count(begin + at, belief(at));
        const float* components = &beliefs_[at * width()];
        for (double& probability : posterior.row(begin + at)) {
          const double sum = total_of({components, layout_.subtypes});
          moved += std::abs(sum - probability) >= tol ? 1 : 0;
          probability = sum;
          components += layout_.subtypes;
        }
      }
    }
    counts_[layout_.log_evidence()] += evidence.total();
    counts_[layout_.moved()] += static_cast<double>(moved);
  }

 private:
  std::size_t width() const { return Vectors != 0 ? 8 * Vectors : layout_.width; }
  std::size_t row_of(const Vote& vote) const {
    return ((vote.worker * layout_.classes) + vote.label) * width();
  }
  F32x8* belief(std::size_t at) { return as_f32x8(&beliefs_[at * width()]); }

  static float total_of(std::span<const float> values) {
    float total = 0;
    for (; values.size() >= 8; values = values.subspan(8))
      total += sum_of(*as_f32x8(values.data()));
    for (const float value : values) total += value;
    return total;
  }

  // Writes the item's scores less the largest, and returns that.
  float score(ItemId item, const float* scores, F32x8* out) const {
    const std::size_t vectors = width() / 8;
    std::array<float, 8 * std::max<std::size_t>(Vectors, 1)> in_registers;
    F32x8* const sum = Vectors != 0 ? as_f32x8(in_registers.data()) : out;
    for (std::size_t q = 0; q < vectors; ++q) sum[q] = as_f32x8(scores + item_row_)[q];
    const Vote* const last_vote = &votes_.all().back();
    for (const Vote& vote : votes_.on(item)) {
      if (item_row_ > kCachedCells && last_vote - &vote >= kVotesAhead) {
        const std::size_t ahead = row_of((&vote)[kVotesAhead]);
        for (std::size_t at = 0; at < width(); at += 16) prefetch_read(scores + ahead + at);
        for (std::size_t at = 0; at < width(); at += 8) prefetch_read(counts_ + ahead + at);
      }
      const F32x8* const row = as_f32x8(scores + row_of(vote));
      for (std::size_t q = 0; q < vectors; ++q) sum[q] += row[q];
    }
    for (std::size_t q = 0; q < vectors; ++q) out[q] = sum[q];
    if (const ClassId gold = votes_.gold(item); gold != kNoClass) {
      auto* const components = reinterpret_cast<float*>(out);
      std::fill(components, components + (gold * layout_.subtypes), kImpossibleScore);
      std::fill(components + ((gold + 1) * layout_.subtypes), components + layout_.components,
                kImpossibleScore);
    }
    F32x8 tops = out[0];
    for (std::size_t q = 1; q < vectors; ++q) tops = simd_max(tops, out[q]);
    const float top = largest_of(tops);
    for (std::size_t q = 0; q < vectors; ++q) out[q] -= top;
    return top;
  }

  float normalise(F32x8* row) const {
    F32x8 sums = row[0];
    for (std::size_t q = 1; q < width() / 8; ++q) sums += row[q];
    const float total = sum_of(sums);
    for (std::size_t q = 0; q < width() / 8; ++q) row[q] *= 1 / total;
    return total;
  }

  void count(ItemId item, const F32x8* row) {
    std::array<double, 8 * std::max<std::size_t>(Vectors, 1)> in_registers;
    auto* const wide = as_f64x4(Vectors != 0 ? in_registers.data() : wide_.data());
    const std::size_t halves = width() / 4;
    for (std::size_t half = 0; half < halves; ++half) {
      const float* const four = reinterpret_cast<const float*>(row) + (4 * half);
      wide[half] = F64x4{four[0], four[1], four[2], four[3]};
    }
    double* const counts = counts_;
    const auto add_at = [&](std::size_t first) {
      auto* const sums = as_f64x4(counts + first);
      for (std::size_t half = 0; half < halves; ++half) sums[half] += wide[half];
    };
    for (const Vote& vote : votes_.on(item)) add_at(row_of(vote));
    add_at(item_row_);
  }

  const Votes& votes_;
  EbccLayout layout_;
  std::size_t item_row_ = layout_.item_row();
  double* counts_;
  AlignedVector<float> beliefs_;
  AlignedVector<double> wide_ = AlignedVector<double>(Vectors != 0 ? 0 : layout_.width);
};

// Calls use(pass), with a fixed width for ten subtypes of two to five classes.
template <class Use>
void with_pass(const Votes& votes, const EbccLayout& layout, double* counts, const Use& use) {
  const auto run = [&]<std::size_t Vectors>() {
    Pass<Vectors> pass(votes, layout, counts);
    run_vectorised([&]() CROWD_KERNEL { use(pass); });
  };
  switch (layout.width / 8) {
    case 3:
      return run.template operator()<3>();
    case 4:
      return run.template operator()<4>();
    case 5:
      return run.template operator()<5>();
    case 7:
      return run.template operator()<7>();
    default:
      return run.template operator()<0>();
  }
}

}  // namespace

std::span<const double> EbccItemStep::draw(const Posterior& shares, std::uint64_t seed) {
  return sweep_.run([&](ItemId begin, ItemId end, double* counts) {
    Pass<0> pass(votes_, layout_, counts);
    run_vectorised([&] { pass.draw(begin, end, shares, seed); });
  });
}

std::span<const double> EbccItemStep::infer(const EbccScores& scores, double tol,
                                            Posterior& posterior) {
  return sweep_.run([&](ItemId begin, ItemId end, double* counts) {
    with_pass(votes_, layout_, counts,
              [&](auto& pass) { pass.infer(begin, end, scores.data(), tol, posterior); });
  });
}

}  // namespace crowd
