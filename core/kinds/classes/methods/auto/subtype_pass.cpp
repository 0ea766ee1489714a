#include "core/kinds/classes/methods/auto/subtype_pass.h"

#include "core/engine/large_arrays.h"
#include "core/kinds/classes/methods/auto/worker_model.h"
#include "core/port/cpu.h"

namespace crowd {

template <std::size_t Width>
class SubtypePass::Lane {
 public:
  using Reader = SubtypeReader<Width>;

  Lane(SubtypePass& pass, double* totals)
      : pass_(pass),
        reader_(pass.table_),
        classes_(pass.table_.classes),
        totals_(totals),
        item_totals_(totals + (pass.votes_.workers() * pass.stride_)) {}

  void start(ItemId item, std::span<const double> tilts) {
    const auto votes = pass_.votes_.on(item);
    const double even = 1 / static_cast<double>(classes_);
    typename Reader::Classes shares{};
    typename Reader::Classes tilt{};
    typename Reader::Classes belief{};
    typename Reader::Kinds joint{};
    for (const auto [worker, label] : votes) {
      shares[label] += 1;
      tilt[label] += tilts[worker];
    }
    for (std::size_t k = 0; k < classes_; ++k) {
      shares[k] /= static_cast<double>(votes.size());
      belief[k] = shares[k] * (tilt[k] != 0 ? std::exp(std::clamp(tilt[k], -30.0, 30.0)) : 1);
      const double ease = std::max(0.0, (shares[k] - even) / (1 - even));
      joint[k] = (1 - ease) * (1 - ease);
      joint[reader_.width() + k] = 2 * ease * (1 - ease);
      joint[(2 * reader_.width()) + k] = ease * ease;
    }
    reader_.scale_to_one(belief.data());
    typename Reader::Classes by_weights{};
    reader_.by_weights(votes, by_weights.data());
    record(item, belief.data(), joint.data(), by_weights.data());
  }

  CROWD_KERNEL void judge(ItemId item, double say) {
    const auto votes = pass_.votes_.on(item);
    prefetch(votes);
    auto& [own, joint, belief, by_weights] = scratch_;
    std::copy_n(stored(item), reader_.kinds(), own.data());
    reader_.by_records(votes, own.data(), joint.data());
    reader_.by_weights(votes, by_weights.data());
    reader_.sum_subtypes(joint.data(), belief.data());
    for (std::size_t k = 0; k < reader_.width(); ++k) {
      const double inverse = 1 / (belief[k] + 1e-300);
      for (std::size_t subtype = 0; subtype < kSubtypes; ++subtype) {
        joint[(subtype * reader_.width()) + k] *= inverse;
      }
    }
    reader_.scale_to_one(belief.data());
    if (say == 0.25) {  // The usual, without pow.
      for (std::size_t k = 0; k < reader_.width(); ++k) {
        belief[k] = std::sqrt(belief[k] * std::sqrt(belief[k] * by_weights[k]));
      }
    } else if (say > 0) {
      for (std::size_t k = 0; k < classes_; ++k) {
        belief[k] *= std::pow(by_weights[k] / belief[k], say);
      }
    }
    reader_.scale_to_one(belief.data());
    record(item, belief.data(), joint.data(), by_weights.data());
  }

 private:
  float* stored(ItemId item) const { return &pass_.beliefs_[item * reader_.kinds()]; }
  double* sums_of(WorkerId worker) const { return totals_ + (worker * pass_.stride_); }

  [[gnu::always_inline]] void prefetch(std::span<const Vote> votes) const {
    constexpr std::ptrdiff_t kAhead = 12;
    if (Width == 0 || &pass_.votes_.all().back() - &votes.back() < kAhead) return;
    const SubtypeTable& table = pass_.table_;
    for (const auto [worker, label] : std::span(votes.data() + kAhead, votes.size())) {
      const double* const row = &table.rows[((worker * (classes_ + 1)) + label) * reader_.kinds()];
      for (std::size_t at = 0; at < reader_.kinds(); at += 8) {
        prefetch_read(row + at);
        prefetch_read(row + ((classes_ - label) * reader_.kinds()) + at);
        prefetch_read(sums_of(worker) + (label * reader_.kinds()) + at);
      }
      prefetch_read(sums_of(worker) + (classes_ * reader_.kinds()));
      prefetch_read(&table.odds[worker]);
    }
  }

  // `kinds` comes with each subtype's share of its class.
  void record(ItemId item, double* belief, double* kinds, const double* by_weights) {
    const std::size_t width = reader_.width();
    if (const ClassId gold = pass_.votes_.gold(item); gold != kNoClass) {
      for (std::size_t k = 0; k < width; ++k) belief[k] = k == gold ? 1 : 0;
    }
    float* const kept = stored(item);
    double moved = 0;
    for (std::size_t k = 0; k < width; ++k) {
      moved += std::abs(belief[k] - kept[k] - kept[width + k] - kept[(2 * width) + k]);
    }
    item_totals_[reader_.kinds()] += moved / 2;
    // What is added is exactly what the next pass takes away, and is never subnormal.
    for (std::size_t at = 0; at < reader_.kinds(); at += width) {
      for (std::size_t k = 0; k < width; ++k) {
        kept[at + k] = static_cast<float>(kinds[at + k] * belief[k] + 1e-30);
      }
    }
    std::copy_n(kept, reader_.kinds(), kinds);
    const auto add_to = [&](double* row) {
      for (std::size_t q = 0; q < reader_.kinds() / 4; ++q) {
        as_f64x4(row)[q] += as_f64x4(kinds)[q];
      }
    };
    add_to(item_totals_);
    const auto votes = pass_.votes_.on(item);
    // All of an item's weights move at once, so each may take only its share of the step.
    const double crowding = std::max(2.0, static_cast<double>(votes.size()) / 2);
    for (const auto [worker, label] : votes) {
      add_to(sums_of(worker) + (label * reader_.kinds()));
      double* const newton = sums_of(worker) + (classes_ * reader_.kinds());
      const double gap = belief[label] - by_weights[label];
      newton[0] += gap;
      // Where the weighted vote is sure, the curvature is near 0 and a true Newton step has no
      // bound. With the gap in its place, no step exceeds 2 / crowding.
      newton[1] +=
          crowding * std::max(by_weights[label] * (1 - by_weights[label]), std::abs(gap) / 2);
    }
  }

  SubtypePass& pass_;
  Reader reader_;
  std::size_t classes_;
  double* totals_;
  double* item_totals_;
  struct {
    typename Reader::Kinds own, joint;
    typename Reader::Classes belief, by_weights;
  } scratch_{};
};

SubtypePass::SubtypePass(Votes votes, const SubtypeTable& table, Runtime& runtime)
    : votes_(std::move(votes)),
      table_(table),
      stride_((table.classes * table.kinds()) + 4),
      sweep_(votes_.starts(), (votes_.workers() * stride_) + table.kinds() + 1, table.kinds(),
             runtime) {
  assign_zeros(beliefs_, votes_.items() * table.kinds(), runtime);
  totals_.stride_ = stride_;
  totals_.kinds_ = table.kinds();
}

template <class Step>
const SubtypePass::Totals& SubtypePass::sweep(const Step& step) {
  totals_.cells_ = sweep_.run([&](ItemId begin, ItemId end, double* totals) {
    const auto walk = [&](auto lane) {
      run_vectorised([&]() CROWD_KERNEL {
        for (ItemId item = begin; item < end; ++item) {
          if (!is_unchecked(votes_, item)) step(lane, item);
        }
      });
    };
    if (table_.width == 4) {
      walk(Lane<4>(*this, totals));
    } else {
      walk(Lane<0>(*this, totals));
    }
  });
  return totals_;
}

const SubtypePass::Totals& SubtypePass::start(std::span<const double> tilts) {
  return sweep([&](auto& lane, ItemId item) { lane.start(item, tilts); });
}

const SubtypePass::Totals& SubtypePass::run(double say) {
  return sweep([&](auto& lane, ItemId item) { lane.judge(item, say); });
}

}  // namespace crowd
