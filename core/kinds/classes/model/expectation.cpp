#include "core/kinds/classes/model/expectation.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/engine/large_arrays.h"
#include "core/math/log_sum.h"
#include "core/math/probability.h"
#include "core/port/cpu.h"
#include "core/port/simd.h"

namespace crowd {
namespace {

constexpr std::size_t kCellsPerTask = 1 << 17;
constexpr std::size_t kVotesAhead = 64;
constexpr std::size_t kVotesAtOnce = 1000;

// With the least prior on top, 1e-270 is still a normal number.
std::size_t safe_product_of(double least_likelihood) {
  return static_cast<std::size_t>(-270 / std::log10(least_likelihood));
}

}  // namespace

// One lane's share of a sweep. Width is the padded number of classes, or 0 for any.
template <std::size_t Width>
class Expectation::Pass {
 public:
  Pass(const Expectation& owner, Lane& lane, Posterior* posterior)
      : owner_(owner),
        classes_(owner.votes_.classes()),
        table_(lane.table.data()),
        prior_(table_ + owner.prior_row()),
        safe_product_(lane.safe_product),
        posterior_(posterior),
        scratch_(2 * owner.width_) {}

  double run(std::size_t lane) {
    const std::size_t votes_per_poll = std::max<std::size_t>(1, (1 << 20) / width());
    owner_.parts_.walk(lane, votes_per_poll, owner_.runtime_, [&](ItemId begin, ItemId end) {
      run_vectorised([&] { visit(begin, end); });
    });
    return evidence_.total();
  }

 private:
  // Copies of the members that the inner loops read: a vector store may alias any member.
  struct Rows {
    double* table;
    std::size_t classes;
    std::size_t any_width;

    std::size_t width() const { return Width != 0 ? Width : any_width; }
    double* of(const Vote& vote) const {
      return table + (((vote.worker * classes) + vote.label) * 2 * width());
    }
    void multiply(double* product, const double* row) const {
      for (std::size_t k = 0; k < width(); k += 4) {
        f64x4_at(product + k) *= f64x4_at(row + k);
      }
    }
    void count(double* row, const double* belief) const {
      for (std::size_t k = 0; k < width(); k += 4) {
        f64x4_at(row + width() + k) += f64x4_at(belief + k);
      }
    }
  };

  Rows rows() const { return {table_, classes_, owner_.width_}; }
  std::size_t width() const { return rows().width(); }

  // Finding the rows of many votes at once takes far fewer instructions than one by one.
  CROWD_KERNEL void visit(ItemId begin, ItemId end) {
    const auto starts = owner_.votes_.starts();
    const auto all = owner_.votes_.all();
    const Rows table = rows();
    std::array<double*, kVotesAtOnce + kVotesAhead> found;
    while (begin < end) {
      const std::size_t first = starts[begin];
      const std::size_t count = std::min(found.size(), all.size() - first);
      for (std::size_t at = 0; at < count; ++at) found[at] = table.of(all[first + at]);
      std::fill(found.begin() + count, found.end(), table.table);
      const ItemId stop = safe_product_ > 0 ? visit_block<true>(begin, end, found.data())
                                            : visit_block<false>(begin, end, found.data());
      if (stop == begin) visit_unusual(begin);
      begin = std::max(stop, begin + 1);
    }
  }

  // The fast path, in registers: unpinned items whose product cannot underflow. Returns the first
  // item whose votes are not all among those `found`.
  template <bool kHasModel>
  CROWD_KERNEL ItemId visit_block(ItemId item, ItemId end, double* const* found) {
    const Votes& votes = owner_.votes_;
    const Rows table = rows();
    const std::size_t fewest = owner_.lone_votes_ == LoneVotes::left_out ? 2 : 1;
    const std::size_t most = kHasModel ? safe_product_ : kVotesAtOnce;
    const bool has_gold = votes.has_gold();
    const auto starts = votes.starts();
    const std::size_t first = starts[item];
    double* const prior = prior_;
    std::array<double, std::max<std::size_t>(Width, 4)> fixed_belief;
    double* const belief = Width != 0 ? fixed_belief.data() : scratch_.data();
    LogSum evidence;

    for (; item < end && starts[item + 1] - first <= kVotesAtOnce; ++item) {
      const std::span own(found + (starts[item] - first), found + (starts[item + 1] - first));
      if (own.size() < fewest || own.size() > most || (has_gold && votes.gold(item) != kNoClass)) {
        visit_unusual(item);
        continue;
      }
      if constexpr (kHasModel) {
        for (std::size_t k = 0; k < table.width(); k += 4) {
          f64x4_at(belief + k) = f64x4_at(prior + k);
        }
        for (double* const& row : own) {
          prefetch_read((&row)[kVotesAhead]);
          table.multiply(belief, row);
        }
        F64x4 sums = f64x4_at(belief);
        for (std::size_t k = 4; k < table.width(); k += 4) {
          sums += f64x4_at(belief + k);
        }
        const double total = (sums[0] + sums[1]) + (sums[2] + sums[3]);
        evidence.add(total);
        for (std::size_t k = 0; k < table.width(); k += 4) {
          f64x4_at(belief + k) *= 1 / total;
        }
      } else {
        for (double* const& row : own) prefetch_read((&row)[kVotesAhead]);
        write_shares(votes.on(item), belief);
      }
      for (double* const row : own) table.count(row, belief);
      table.count(prior, belief);
      store(item, belief);
    }
    evidence_.add_log(evidence.total());
    return item;
  }

  CROWD_KERNEL void write_shares(std::span<const Vote> on_item, double* belief) const {
    std::fill_n(belief, width(), 0.0);
    const double share = 1 / static_cast<double>(on_item.size());
    for (const Vote& vote : on_item) belief[vote.label] += share;
  }

  __attribute__((noinline)) void visit_unusual(ItemId item) {
    const auto on_item = owner_.votes_.on(item);
    const ClassId gold = owner_.votes_.gold(item);
    const std::span belief(scratch_.data(), classes_);
    if (gold == kNoClass && on_item.size() == 1 && owner_.lone_votes_ == LoneVotes::left_out) {
      return;
    }
    const bool has_model = safe_product_ > 0;
    if (has_model) write_log_joint(on_item, belief);
    if (gold != kNoClass) {
      if (has_model) evidence_.add_log(belief[gold]);
      std::ranges::fill(belief, 0.0);
      belief[gold] = 1;
    } else if (has_model) {
      evidence_.add_log(softmax(belief));
    } else {
      write_shares(on_item, belief.data());
    }
    const Rows table = rows();
    for (const Vote& vote : on_item) table.count(table.of(vote), belief.data());
    table.count(prior_, belief.data());
    store(item, belief.data());
  }

  // Multiplies as many votes as is safe, then moves the product into the logarithm.
  void write_log_joint(std::span<const Vote> votes, std::span<double> log_joint) {
    const Rows table = rows();
    double* const product = scratch_.data() + width();
    std::ranges::fill(log_joint, 0.0);
    std::copy_n(prior_, width(), product);
    while (!votes.empty()) {
      const auto run = votes.first(std::min(votes.size(), safe_product_));
      for (const Vote& vote : run) table.multiply(product, table.of(vote));
      for (std::size_t k = 0; k < classes_; ++k) {
        log_joint[k] += std::log(std::exchange(product[k], 1.0));
      }
      votes = votes.subspan(run.size());
    }
  }

  void store(ItemId item, const double* belief) {
    if (posterior_ == nullptr) return;
    double* const row = posterior_->row(item).data();
    for (std::size_t k = 0; k < width(); ++k) {
      if (k < classes_) row[k] = belief[k];
    }
  }

  const Expectation& owner_;
  std::size_t classes_;
  double* table_;
  double* prior_;
  std::size_t safe_product_;
  Posterior* posterior_;
  std::vector<double> scratch_;
  LogSum evidence_;
};

Expectation::Expectation(Votes votes, LoneVotes lone_votes, Runtime& runtime)
    : votes_(std::move(votes)),
      lone_votes_(lone_votes),
      runtime_(runtime),
      width_(padded_to_4(votes_.classes())),
      // A lane must have enough votes to pay for its own table, and for a thread.
      lanes_(lane_count(votes_.starts().back(),
                        std::max(32768.0, 16.0 * votes_.workers() * votes_.classes()))),
      parts_(votes_.starts(), lanes_.size()) {}

double Expectation::run(const ConfusionModel& model, ConfusionModel* counts, Posterior* posterior) {
  return sweep(&model, counts, posterior);
}

ConfusionModel Expectation::count_vote_shares() {
  ConfusionModel counts;
  sweep(nullptr, &counts, nullptr);
  return counts;
}

double Expectation::load_row(double* row, const double* chances, std::size_t stride) const {
  double least = 0.5;
  for (std::size_t truth = 0; truth < votes_.classes(); ++truth) {
    row[truth] = std::clamp(chances[truth * stride], kLeastProbability, 1.0);
    row[width_ + truth] = 0;
    least = std::min(least, row[truth]);
  }
  return least;
}

void Expectation::gather_row(std::size_t row, double* out, std::size_t stride) const {
  for (std::size_t truth = 0; truth < votes_.classes(); ++truth) {
    double total = 0;
    for (const Lane& lane : lanes_) total += lane.table[row + width_ + truth];
    out[truth * stride] = total;
  }
}

void Expectation::load(const ConfusionModel& model, Lane& lane) const {
  const std::size_t classes = votes_.classes();
  double least = 0.5;
  for (std::size_t worker = 0; worker < votes_.workers(); ++worker) {
    runtime_.poll(classes * classes);
    const double* const matrix = &model.confusion[worker * classes * classes];
    for (std::size_t given = 0; given < classes; ++given) {
      least =
          std::min(least, load_row(&lane.table[row_of(worker, given)], matrix + given, classes));
    }
  }
  load_row(&lane.table[prior_row()], model.prior.data(), 1);
  lane.safe_product = safe_product_of(least);
}

void Expectation::run_lane(std::size_t index, Posterior* posterior) {
  Lane& lane = lanes_[index];
  const auto run_pass = [&]<std::size_t Width>() {
    return Pass<Width>(*this, lane, posterior).run(index);
  };
  if (width_ == 4) {
    lane.log_likelihood = run_pass.operator()<4>();
  } else {
    lane.log_likelihood = width_ == 8 ? run_pass.operator()<8>() : run_pass.operator()<0>();
  }
}

double Expectation::total_log_likelihood() const {
  double total = 0;
  for (const Lane& lane : lanes_) total += lane.log_likelihood;
  return total;
}

double Expectation::sweep(const ConfusionModel* model, ConfusionModel* counts,
                          Posterior* posterior) {
  runtime_.parallel_for(lanes_.size(), [&](std::size_t index) {
    Lane& lane = lanes_[index];
    if (model == nullptr || lane.table.empty()) {
      assign_zeros(lane.table, prior_row() + (2 * width_), runtime_);
      lane.safe_product = 0;
    }
    if (model != nullptr) load(*model, lane);
    run_lane(index, posterior);
  });
  if (counts != nullptr) gather(*counts);
  return total_log_likelihood();
}

void Expectation::gather(ConfusionModel& counts) {
  const std::size_t classes = votes_.classes();
  const std::size_t cells = classes * classes;
  if (counts.confusion.size() != votes_.workers() * cells) {
    assign_zeros(counts.confusion, votes_.workers() * cells, runtime_);
  }
  const auto gather_workers = [&](std::size_t begin, std::size_t end) {
    for (std::size_t worker = begin; worker < end; ++worker) {
      for (std::size_t given = 0; given < classes; ++given) {
        gather_row(row_of(worker, given), &counts.confusion[(worker * cells) + given], classes);
      }
    }
  };
  runtime_.parallel_chunks(votes_.workers(), 1 + (kCellsPerTask / (cells * lanes_.size())),
                           gather_workers);
  counts.prior.resize(classes);
  gather_row(prior_row(), counts.prior.data(), 1);
}

void Expectation::update(const std::function<void(std::span<double>)>& estimate_prior,
                         const std::function<void(WorkerId, MatrixCells)>& estimate_matrix) {
  const std::size_t classes = votes_.classes();
  std::vector<double> prior(classes);
  gather_row(prior_row(), prior.data(), 1);
  estimate_prior(prior);
  for (Lane& lane : lanes_) load_row(&lane.table[prior_row()], prior.data(), 1);
  std::vector<double> least(width_, 0.5);
  const std::size_t block = row_of(1, 0);
  for (WorkerId worker = 0; worker < votes_.workers(); ++worker) {
    runtime_.poll(block * lanes_.size());
    double* const rows = &lanes_.front().table[worker * block];
    for (const Lane& lane : std::span(lanes_).subspan(1)) {
      std::transform(rows, rows + block, &lane.table[worker * block], rows, std::plus());
    }
    estimate_matrix(worker, {rows + width_, 1, 2 * width_});
    for (double* row = rows; row < rows + block; row += 2 * width_) {
      for (std::size_t truth = 0; truth < classes; ++truth) {
        const double chance = std::max(std::exchange(row[width_ + truth], 0), kLeastProbability);
        least[truth] = std::min(least[truth], row[truth] = chance);
      }
    }
    for (Lane& lane : std::span(lanes_).subspan(1)) {
      std::copy_n(rows, block, &lane.table[worker * block]);
    }
  }
  for (Lane& lane : lanes_) lane.safe_product = safe_product_of(std::ranges::min(least));
}

double Expectation::run_updated(Posterior* posterior) {
  runtime_.parallel_for(lanes_.size(), [&](std::size_t index) { run_lane(index, posterior); });
  return total_log_likelihood();
}

std::pair<ConfusionModel, ConfusionModel> Expectation::finish() && {
  const std::size_t classes = votes_.classes();
  const std::size_t cells = classes * classes;
  double* const table = lanes_.front().table.data();
  const auto take_row = [&](std::size_t row, double* chances, double* counts, std::size_t stride) {
    for (std::size_t truth = 0; truth < classes; ++truth) {
      chances[truth * stride] = table[row + truth] > kLeastProbability ? table[row + truth] : 0;
    }
    gather_row(row, counts, stride);
  };
  ConfusionModel model{std::vector<double>(classes), {}};
  ConfusionModel counts = model;
  take_row(prior_row(), model.prior.data(), counts.prior.data(), 1);
  reserve_large(model.confusion, votes_.workers() * cells);
  reserve_large(counts.confusion, votes_.workers() * cells);
  const std::size_t step = 1 + (kCellsPerTask / cells);
  for (std::size_t begin = 0; begin < votes_.workers(); begin += step) {
    runtime_.poll();
    const std::size_t end = std::min<std::size_t>(begin + step, votes_.workers());
    model.confusion.resize(end * cells);
    counts.confusion.resize(end * cells);
    for (std::size_t worker = begin; worker < end; ++worker) {
      for (std::size_t given = 0; given < classes; ++given) {
        const std::size_t cell = (worker * cells) + given;
        take_row(row_of(worker, given), &model.confusion[cell], &counts.confusion[cell], classes);
      }
    }
    discard_pages(table + row_of(begin, 0), row_of(end - begin, 0) * sizeof(double));
  }
  lanes_.clear();
  return {std::move(model), std::move(counts)};
}

}  // namespace crowd
