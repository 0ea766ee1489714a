#include "core/kinds/classes/fitting.h"

#include <algorithm>

#include "core/kinds/classes/input/reference.h"
#include "core/kinds/classes/model/statements.h"

namespace crowd {
namespace {

constexpr std::size_t kMostEntries = 16;
constexpr std::size_t kMostBytes = std::size_t{128} << 20;

template <class T>
void add_in_pieces(Digest& digest, std::span<const T> values, Runtime& runtime) {
  constexpr std::size_t kPiece = 1 << 22;
  for (std::size_t at = 0; at < values.size(); at += kPiece) {
    if (at > 0) runtime.poll();
    digest.add_array(values.subspan(at, std::min(kPiece, values.size() - at)));
  }
}

// All that the fits depend on. Keys are no part of it: a fit knows only ids.
Digest content_of(const GroupedData& inputs, Runtime& runtime) {
  const Request& request = inputs.request;
  Digest digest;
  digest.add_bytes(request.estimator->name).add_bytes(request.method_options.to_json());
  digest.add_bytes(request.options.text("threads")).add_bytes(request.options.text("max_memory"));
  for (const Group& group : inputs.groups) {
    const Votes& votes = group.data.votes;
    digest.add(votes.workers()).add(votes.classes()).add(votes.ordered()).add(votes.has_gold());
    digest.add(static_cast<int>(votes.gold_sample()));
    digest.add(votes.reference() != nullptr);
    if (const Reference* const reference = votes.reference()) {
      digest.add(reference->is_pinned);
      for (const bool is_member : reference->workers) digest.add(is_member);
    }
    add_in_pieces(digest, votes.starts(), runtime);
    add_in_pieces(digest, votes.all(), runtime);
    digest.add(votes.statements() != nullptr);
    if (const Statements* const stated = votes.statements()) {
      digest.add(stated->anonymous.has_value());
      add_in_pieces(digest, std::span(stated->starts), runtime);
      add_in_pieces(digest, std::span(stated->rows), runtime);
    }
    if (votes.has_gold()) add_in_pieces(digest, std::span(group.data.gold), runtime);
    add_in_pieces(digest, std::span(group.history), runtime);
  }
  return digest;
}

// The method's own checks do not cover every number that a file may hold.
void check_probabilities(const Posterior& posterior, Runtime& runtime) {
  for (ItemId item = 0; item < posterior.items(); ++item) {
    runtime.poll(1);
    if (std::ranges::all_of(posterior.row(item), [](double p) { return p >= 0 && p <= 2; }))
      continue;
    throw Error("the model's parameters give no probabilities; 'refresh' the model");
  }
}

Fit fit_group(const Group& group, const Request& request, Context& context) {
  const std::string_view method = request.estimator->name;
  const Votes& votes = group.data.votes;
  if (group.pretrained) {
    Fit fit = *group.pretrained;
    fit.posterior = context.predict(method, votes, fit.parameters, fit.chosen);
    check_probabilities(fit.posterior, context);
    return fit;
  }
  const WarmStart* const start = group.warm_start ? &*group.warm_start : nullptr;
  Fit fit = context.fit(method, {votes, request.method_options, start, group.history});
  if (start != nullptr)
    fit.notes.emplace_back("made by 'update', so a fresh fit may differ a little");
  return fit;
}

std::vector<Fit> fit_groups(const GroupedData& inputs, Context& context) {
  std::vector<Fit> fits(inputs.groups.size());
  const auto fit_one = [&](std::size_t at) {
    const Group& group = inputs.groups[at];
    naming_group(inputs.options, group,
                 [&] { fits[at] = fit_group(group, inputs.request, context); });
  };
  // A few large groups each take all threads; many groups take one each.
  if (fits.size() >= std::size_t{4} * context.host().threads) {
    context.parallel_for(fits.size(), fit_one);
  } else {
    for (std::size_t at = 0; at < fits.size(); ++at) fit_one(at);
  }
  return fits;
}

}  // namespace

void fit_uncached(GroupedData& inputs, Context& context) {
  std::vector<Fit> fits = fit_groups(inputs, context);
  for (std::size_t at = 0; at < fits.size(); ++at) {
    inputs.groups[at].fit = std::make_shared<const Fit>(std::move(fits[at]));
  }
}

void FitCache::fit(GroupedData& inputs, Context& context) {
  const bool is_cached = std::ranges::none_of(
      inputs.groups, [](const Group& group) { return group.pretrained || group.warm_start; });
  const Digest content = is_cached ? content_of(inputs, context) : Digest();
  Fits fits = is_cached ? find(content) : nullptr;
  if (!fits) {
    fits = std::make_shared<const std::vector<Fit>>(fit_groups(inputs, context));
    if (is_cached) keep(content, fits);
  }
  for (std::size_t at = 0; at < inputs.groups.size(); ++at) {
    inputs.groups[at].fit = {fits, &(*fits)[at]};
  }
}

FitCache::Fits FitCache::find(const Digest& content) const {
  for (const Entry& entry : newest_first_) {
    if (entry.content == content) return entry.in_use.lock();
  }
  return nullptr;
}

void FitCache::keep(const Digest& content, const Fits& fits) {
  std::size_t bytes = 0;
  for (const Fit& fit : *fits) bytes += sizeof fit + fit.posterior.bytes() + fit.parameters.bytes();
  newest_first_.push_front({content, bytes, fits, fits});
  if (newest_first_.size() > kMostEntries) newest_first_.pop_back();
  std::size_t room = kMostBytes;
  for (Entry& entry : newest_first_) {
    if (entry.bytes > room) entry.kept.reset();
    if (entry.kept) room -= entry.bytes;
  }
}

}  // namespace crowd
