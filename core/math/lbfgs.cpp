// Limited-memory BFGS with a diagonal preconditioner and a backtracking line search (Nocedal and
// Wright, Numerical Optimization, algorithms 7.4 and 3.1).
//
// This is not libLBFGS because that cannot be interrupted between evaluations, where it makes some
// thirty passes over the variables on one thread: over a second for the 16 million that minimax
// entropy has on a million items. Here every pass polls and uses threads. The history only shapes
// the direction, so it is kept in single precision, which about halves the memory.

#include "core/math/lbfgs.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <optional>
#include <utility>
#include <vector>

#include "core/engine/large_arrays.h"
#include "core/port/cpu.h"

namespace crowd {
namespace {

constexpr std::size_t kMostPairs = 7;
constexpr std::size_t kChunk = 1 << 15;
constexpr double kLongestMove = 2;
constexpr double kArmijo = 1e-4;
constexpr int kMostHalvings = 30;
constexpr double kLeastCurvature = 1e-10;
constexpr int kQuietRounds = 3;
constexpr double kRounding = 1e-10;  // Relative, in a sum of millions of terms.

// A huge problem keeps a shorter history: an interrupt has to wait while the system takes the
// memory back, at about 100 ms a gigabyte.
std::size_t pairs_for(double variables) { return variables > 4e6 ? 3 : kMostPairs; }

// The sum of term(i), in eight partial sums so that it vectorises without being reordered.
template <class Term>
double sum_over(std::size_t begin, std::size_t end, const Term& term) {
  std::array<double, 8> sums{};
  for (; begin + sums.size() <= end; begin += sums.size()) {
    for (std::size_t k = 0; k < sums.size(); ++k) sums[k] += term(begin + k);
  }
  for (; begin < end; ++begin) sums[0] += term(begin);
  return std::accumulate(sums.begin(), sums.end(), 0.0);
}

template <class T>
double dot(const float* left, const T* right, std::size_t begin, std::size_t end) {
  return sum_over(begin, end, [=](std::size_t i) { return double{left[i]} * right[i]; });
}

// A past direction, and how the gradient changed per unit step along it.
struct Pair {
  std::vector<float> direction;
  std::vector<float> change;
  double curvature = 0;  // Their dot product.
};

class Search {
 public:
  Search(const Differentiable& function, std::span<double> x, std::span<const float> scale,
         Runtime& runtime)
      : function_(function),
        x_(x),
        scale_(scale),
        runtime_(runtime),
        by_chunk_((x.size() + kChunk - 1) / kChunk) {
    assign_zeros(gradient_, x.size(), runtime);
    value_ = function(x, gradient_);
  }

  double value() const { return value_; }
  // Whether the latest direction promised less than `tol`, or less than rounding can hide.
  bool is_flat(double tol) const { return -slope_ <= std::max(tol, kRounding * std::abs(value_)); }

  // One round. False if not even the scaled gradient leads any lower.
  bool advance() {
    for (;; clear_history()) {
      start_direction();
      slope_ = finish_direction();
      if (const auto step = slope_ < 0 && std::isfinite(slope_) ? descend() : std::nullopt) {
        add_to_history(*step);
        return true;
      }
      if (history_.empty()) return false;
    }
  }

  // Frees the history piece by piece, with polls.
  void clear_history() {
    for (; !history_.empty(); runtime_.poll()) history_.pop_back();
    stretch_ = 1;
  }

 private:
  // Runs body(begin, end) over the variables, and adds up what it returns in a fixed order.
  template <class Body>
  double sweep(const Body& body) {
    runtime_.parallel_chunks(x_.size(), kChunk, [&](std::size_t begin, std::size_t end) {
      run_vectorised([&]() CROWD_KERNEL { by_chunk_[begin / kChunk] = body(begin, end); });
    });
    return std::accumulate(by_chunk_.begin(), by_chunk_.end(), 0.0);
  }

  // Starts from the negative gradient, and saves the gradient in next_.change.
  void start_direction() {
    if (next_.direction.empty()) {
      assign_zeros(next_.direction, x_.size(), runtime_);
      assign_zeros(next_.change, x_.size(), runtime_);
    }
    sweep([&](std::size_t begin, std::size_t end) {
      for (std::size_t i = begin; i < end; ++i) {
        next_.change[i] = static_cast<float>(gradient_[i]);
        next_.direction[i] = -next_.change[i];
      }
      return 0.0;
    });
  }

  // The two-loop recursion. Returns the slope along the direction.
  double finish_direction() {
    float* const direction = next_.direction.data();
    // Each update waits for the next dot product, so that the two share one trip to memory.
    const float* pending = nullptr;
    float factor = 0;
    const auto update = [&](std::size_t begin, std::size_t end) {
      if (pending == nullptr) return;
      const float times = factor;
      for (std::size_t i = begin; i < end; ++i) direction[i] += times * pending[i];
    };
    const auto dot_with = [&](const auto& other) {
      return sweep([&](std::size_t begin, std::size_t end) {
        update(begin, end);
        return dot(direction, other.data(), begin, end);
      });
    };

    std::array<double, kMostPairs> shares{};
    for (std::size_t age = history_.size(); age-- > 0;) {
      shares[age] = dot_with(history_[age].direction) / history_[age].curvature;
      pending = history_[age].change.data();
      factor = static_cast<float>(-shares[age]);
    }
    sweep([&](std::size_t begin, std::size_t end) {
      update(begin, end);
      const auto stretch = static_cast<float>(stretch_);
      for (std::size_t i = begin; i < end; ++i) direction[i] *= stretch * scale_[i];
      return 0.0;
    });
    pending = nullptr;
    for (std::size_t age = 0; age < history_.size(); ++age) {
      const double share = dot_with(history_[age].change) / history_[age].curvature;
      pending = history_[age].direction.data();
      factor = static_cast<float>(shares[age] - share);
    }
    return dot_with(gradient_);
  }

  // Halves the step until the value falls enough. Returns it, or puts x back.
  std::optional<double> descend() {
    sweep([&](std::size_t begin, std::size_t end) {
      float longest = 0;
      for (std::size_t i = begin; i < end; ++i) {
        longest = std::max(longest, std::abs(next_.direction[i]));
      }
      return longest;
    });
    double step = std::min(1.0, kLongestMove / std::ranges::max(by_chunk_));
    double taken = 0;
    for (int halvings = 0; halvings <= kMostHalvings; ++halvings, step /= 2) {
      const double value = move(step - taken);
      taken = step;
      if (value < value_ && value <= value_ + (kArmijo * step * slope_)) {
        value_ = value;
        return step;
      }
    }
    move(-taken);
    return std::nullopt;
  }

  double move(double distance) {
    sweep([&](std::size_t begin, std::size_t end) {
      for (std::size_t i = begin; i < end; ++i) x_[i] += distance * next_.direction[i];
      return 0.0;
    });
    return function_(x_, gradient_);
  }

  void add_to_history(double step) {
    float* const change = next_.change.data();
    next_.curvature = sweep([&](std::size_t begin, std::size_t end) {
      for (std::size_t i = begin; i < end; ++i) {
        change[i] = static_cast<float>((gradient_[i] - change[i]) / step);
      }
      return dot(change, next_.direction.data(), begin, end);
    });
    const double scaled_change = sweep([&](std::size_t begin, std::size_t end) {
      return sum_over(begin, end,
                      [&](std::size_t i) { return double{change[i]} * change[i] * scale_[i]; });
    });
    if (!(scaled_change > 0 && next_.curvature > kLeastCurvature * scaled_change)) {
      clear_history();
      return;
    }
    stretch_ = next_.curvature / scaled_change;
    history_.push_back(std::exchange(next_, {}));
    if (history_.size() > pairs_for(static_cast<double>(x_.size()))) {
      next_ = std::move(history_.front());
      history_.erase(history_.begin());
    }
  }

  const Differentiable& function_;
  std::span<double> x_;
  std::span<const float> scale_;
  Runtime& runtime_;
  std::vector<double> by_chunk_;
  std::vector<double> gradient_;
  double value_ = 0;
  double slope_ = 0;           // Along the latest direction.
  std::vector<Pair> history_;  // Oldest first.
  Pair next_;
  double stretch_ = 1;  // A factor on scale_, estimated from the latest pair.
};

}  // namespace

LbfgsResult minimise(const Differentiable& function, std::span<double> x,
                     std::span<const float> scale, const LbfgsSettings& settings,
                     Runtime& runtime) {
  Search search(function, x, scale, runtime);
  LbfgsResult result;
  for (int quiet = 0; result.iterations < settings.max_iter && !result.converged;) {
    runtime.progress(static_cast<double>(result.iterations++),
                     static_cast<double>(settings.max_iter));
    const double before = search.value();
    if (search.advance()) {
      quiet = before - search.value() < settings.tol ? quiet + 1 : 0;
      result.converged = quiet == kQuietRounds;
    } else if (settings.tol > 0) {
      result.converged = search.is_flat(settings.tol);
      break;
    } else {
      result.iterations = settings.max_iter;  // Each further round would repeat this one.
    }
  }
  result.value = search.value();
  search.clear_history();
  return result;
}

double lbfgs_bytes(double variables) {
  const std::size_t floats = 1 + (2 * (pairs_for(variables) + 1));
  return variables * static_cast<double>((2 * sizeof(double)) + (floats * sizeof(float)));
}

}  // namespace crowd
