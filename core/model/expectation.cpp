#include "core/model/expectation.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "core/base/cpu.h"
#include "core/math/log_sum.h"
#include "core/math/probability.h"

namespace crowd {
namespace {

constexpr std::size_t kMostLanes = 8;
constexpr std::size_t kCellsPerTask = 1 << 17;

// Four classes at a time, with no demand on alignment.
using Quad = double __attribute__((vector_size(32), aligned(8), may_alias));

Quad* quads(double* values) { return reinterpret_cast<Quad*>(values); }
const Quad* quads(const double* values) { return reinterpret_cast<const Quad*>(values); }

}  // namespace

// One lane's share of a sweep. Width is the padded number of classes, or 0 for any.
template <std::size_t Width>
class Expectation::Pass {
 public:
  Pass(const Expectation& owner, bool from_vote_shares, double* counts, Posterior* posterior)
      : owner_(owner),
        classes_(owner.votes_.classes()),
        from_vote_shares_(from_vote_shares),
        counts_(counts),
        posterior_(posterior),
        scratch_(2 * owner.width_) {}

  double run(ItemId begin, ItemId end) {
    const Votes& votes = owner_.votes_;
    const std::size_t votes_per_poll = std::max<std::size_t>(1, (1 << 20) / width());
    while (begin < end) {
      owner_.runtime_.poll();
      const auto starts = votes.starts().first(end);
      const auto stop = static_cast<ItemId>(
          std::ranges::lower_bound(starts, starts[begin] + votes_per_poll) - starts.begin());
      run_vectorised([&] { visit(begin, stop); });
      begin = stop;
    }
    return evidence_.total();
  }

 private:
  std::size_t width() const { return Width != 0 ? Width : owner_.width_; }
  std::size_t row_of(const Vote& vote) const {
    return ((vote.worker * classes_) + vote.label) * width();
  }

  // The common item, whose belief never leaves the registers.
  void visit(ItemId begin, ItemId end) {
    const Votes& votes = owner_.votes_;
    const std::size_t quad_count = width() / 4;
    const std::size_t fewest = owner_.lone_votes_ == LoneVotes::left_out ? 2 : 1;
    const std::size_t most = from_vote_shares_ ? 0 : owner_.safe_product_;
    const double* const likelihood = owner_.likelihood_.data();
    std::array<double, std::max<std::size_t>(Width, 4)> fixed_belief;
    Quad* const belief = quads(Width != 0 ? fixed_belief.data() : scratch_.data());
    const Vote* const last_vote = &votes.all().back();

    for (ItemId item = begin; item < end; ++item) {
      const auto on_item = votes.on(item);
      if (on_item.size() < fewest || on_item.size() > most || votes.gold(item) != kNoClass) {
        visit_unusual(item);
        continue;
      }
      for (std::size_t q = 0; q < quad_count; ++q) belief[q] = quads(owner_.prior_.data())[q];
      for (const Vote& vote : on_item) {
        const std::size_t ahead = row_of(last_vote - &vote >= 24 ? (&vote)[24] : vote);
        __builtin_prefetch(likelihood + ahead);
        if (counts_ != nullptr) __builtin_prefetch(counts_ + ahead);
        const Quad* const row = quads(likelihood + row_of(vote));
        for (std::size_t q = 0; q < quad_count; ++q) belief[q] *= row[q];
      }
      Quad sums = belief[0];
      for (std::size_t q = 1; q < quad_count; ++q) sums += belief[q];
      const double total = (sums[0] + sums[1]) + (sums[2] + sums[3]);
      evidence_.add(total);
      for (std::size_t q = 0; q < quad_count; ++q) belief[q] *= 1 / total;
      record(item, belief);
    }
  }

  __attribute__((noinline)) void visit_unusual(ItemId item) {
    const auto on_item = owner_.votes_.on(item);
    const ClassId gold = owner_.votes_.gold(item);
    const std::span belief(scratch_.data(), classes_);
    if (gold == kNoClass && on_item.size() == 1 && owner_.lone_votes_ == LoneVotes::left_out) {
      return;
    }
    if (!from_vote_shares_) write_log_joint(on_item, belief);
    if (gold != kNoClass) {
      if (!from_vote_shares_) evidence_.add_log(belief[gold]);
      std::ranges::fill(belief, 0.0);
      belief[gold] = 1;
    } else if (from_vote_shares_) {
      std::ranges::fill(belief, 0.0);
      const double share = 1 / static_cast<double>(on_item.size());
      for (const Vote& vote : on_item) belief[vote.label] += share;
    } else {
      evidence_.add_log(softmax(belief));
    }
    record(item, quads(scratch_.data()));
  }

  // Multiplies as many votes as is safe, then moves the product into the logarithm.
  void write_log_joint(std::span<const Vote> votes, std::span<double> log_joint) {
    double* const product = scratch_.data() + width();
    std::ranges::fill(log_joint, 0.0);
    std::ranges::copy(owner_.prior_, product);
    while (!votes.empty()) {
      const auto run = votes.first(std::min(votes.size(), owner_.safe_product_));
      for (const Vote& vote : run) {
        const Quad* const row = quads(&owner_.likelihood_[row_of(vote)]);
        for (std::size_t q = 0; q < width() / 4; ++q) quads(product)[q] *= row[q];
      }
      for (std::size_t k = 0; k < classes_; ++k) {
        log_joint[k] += std::log(std::exchange(product[k], 1.0));
      }
      votes = votes.subspan(run.size());
    }
  }

  double* class_counts() const { return counts_ + (owner_.votes_.workers() * classes_ * width()); }

  void record(ItemId item, const Quad* belief) {
    if (double* const counts = counts_) {
      const std::size_t classes = classes_;
      for (const Vote& vote : owner_.votes_.on(item)) {
        Quad* const row = quads(counts + (((vote.worker * classes) + vote.label) * width()));
        for (std::size_t q = 0; q < width() / 4; ++q) row[q] += belief[q];
      }
      for (std::size_t q = 0; q < width() / 4; ++q) quads(class_counts())[q] += belief[q];
    }
    if (posterior_ != nullptr) {
      double* const row = posterior_->row(item).data();
      for (std::size_t k = 0; k < width(); ++k) {
        if (k < classes_) row[k] = belief[k / 4][k % 4];
      }
    }
  }

  const Expectation& owner_;
  std::size_t classes_;
  bool from_vote_shares_;
  double* counts_;
  Posterior* posterior_;
  std::vector<double> scratch_;
  LogSum evidence_;
};

Expectation::Expectation(Votes votes, LoneVotes lone_votes, Runtime& runtime)
    : votes_(std::move(votes)),
      lone_votes_(lone_votes),
      runtime_(runtime),
      width_(std::size_t{votes_.classes() + 3} / 4 * 4) {
  // A lane must have enough votes to pay for its own table of counts, and for a thread.
  const std::size_t rows = std::size_t{votes_.workers()} * votes_.classes();
  const std::size_t affordable = votes_.size() / std::max<std::size_t>(32768, 16 * rows);
  lanes_.resize(std::bit_floor(std::clamp<std::size_t>(affordable, 1, kMostLanes)));
  boundaries_ = votes_.split_evenly(lanes_.size());
}

double Expectation::run(const ConfusionModel& model, ConfusionModel* counts, Posterior* posterior) {
  load(model);
  return sweep(false, counts, posterior);
}

ConfusionModel Expectation::count_vote_shares() {
  ConfusionModel counts;
  sweep(true, &counts, nullptr);
  return counts;
}

void Expectation::load(const ConfusionModel& model) {
  const std::size_t classes = votes_.classes();
  const auto usable = [](double p) { return std::clamp(p, kLeastProbability, 1.0); };
  prior_.resize(width_);
  std::ranges::transform(model.prior, prior_.begin(), usable);
  likelihood_.resize(votes_.workers() * classes * width_);
  double least = 0.5;
  for (std::size_t worker = 0; worker < votes_.workers(); ++worker) {
    if (classes > 16 || worker % 1024 == 1023) runtime_.poll();
    const double* const matrix = &model.confusion[worker * classes * classes];
    double* const transposed = &likelihood_[worker * classes * width_];
    for (std::size_t truth = 0; truth < classes; ++truth) {
      for (std::size_t given = 0; given < classes; ++given) {
        const double probability = usable(matrix[(truth * classes) + given]);
        transposed[(given * width_) + truth] = probability;
        least = std::min(least, probability);
      }
    }
  }
  // With the least prior on top, 1e-270 is still a normal number.
  safe_product_ = static_cast<std::size_t>(-270 / std::log10(least));
}

double Expectation::sweep(bool from_vote_shares, ConfusionModel* counts, Posterior* posterior) {
  const std::size_t cells = ((std::size_t{votes_.workers()} * votes_.classes()) + 1) * width_;
  runtime_.parallel_for(lanes_.size(), [&](std::size_t index) {
    Lane& lane = lanes_[index];
    if (counts != nullptr) lane.counts.assign(cells, 0.0);
    const auto run_pass = [&]<std::size_t Width>() {
      return Pass<Width>(*this, from_vote_shares, counts != nullptr ? lane.counts.data() : nullptr,
                         posterior)
          .run(boundaries_[index], boundaries_[index + 1]);
    };
    if (width_ == 4) {
      lane.log_likelihood = run_pass.operator()<4>();
    } else {
      lane.log_likelihood = width_ == 8 ? run_pass.operator()<8>() : run_pass.operator()<0>();
    }
  });
  if (counts != nullptr) gather(*counts);
  double total = 0;
  for (const Lane& lane : lanes_) total += lane.log_likelihood;
  return total;
}

void Expectation::gather(ConfusionModel& counts) {
  const std::size_t classes = votes_.classes();
  const std::size_t stride = classes * width_;
  double* const total = lanes_.front().counts.data();
  const auto add_lanes = [&](std::size_t begin, std::size_t end) {
    for (const Lane& lane : std::span(lanes_).subspan(1)) {
      for (std::size_t at = begin; at < end; ++at) total[at] += lane.counts[at];
    }
  };
  counts.confusion.resize(votes_.workers() * classes * classes);
  const std::size_t workers_per_task = 1 + (kCellsPerTask / (stride * lanes_.size()));
  runtime_.parallel_chunks(votes_.workers(), workers_per_task,
                           [&](std::size_t begin, std::size_t end) {
                             add_lanes(begin * stride, end * stride);
                             for (std::size_t worker = begin; worker < end; ++worker) {
                               double* const matrix = &counts.confusion[worker * classes * classes];
                               for (std::size_t given = 0; given < classes; ++given) {
                                 for (std::size_t truth = 0; truth < classes; ++truth) {
                                   matrix[(truth * classes) + given] =
                                       total[(worker * stride) + (given * width_) + truth];
                                 }
                               }
                             }
                           });
  const std::size_t class_row = votes_.workers() * stride;
  add_lanes(class_row, class_row + classes);
  counts.prior.assign(total + class_row, total + class_row + classes);
}

}  // namespace crowd
