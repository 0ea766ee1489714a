#include <algorithm>
#include <memory>

#include "core/base/text.h"
#include "core/kinds/classes/decisions/acceptance.h"
#include "core/kinds/classes/input/reference.h"
#include "core/kinds/classes/registry.h"
#include "core/kinds/classes/report/sections.h"
#include "core/kinds/common/decisions/means.h"
#include "core/report/charts.h"

namespace crowd {
namespace {

constexpr std::size_t kMostListedParts = 20;
constexpr std::size_t kMostListedShares = 12;  // Of each part.
constexpr char kSharesTitle[] = "True shares";

bool has_pins(const Votes& votes) {
  return votes.has_gold() || (votes.reference() != nullptr && votes.reference()->is_pinned);
}

Posterior fit_without_pins(const ReportSubject& subject, const Options& options, Runtime& runtime) {
  const Group& group = subject.group;
  Votes votes = subject.votes.with_gold({});
  if (votes.reference() != nullptr) {
    const auto unpinned = std::make_shared<Reference>(*votes.reference());
    unpinned->is_pinned = false;
    votes.set_reference(unpinned);
  }
  Context context = make_context(runtime.host());
  if (group.pretrained) {
    return context.predict(subject.method, votes, subject.fit.parameters, subject.fit.chosen);
  }
  return context
      .fit(subject.method,
           {votes, options.only(option_specs(*group.estimator)), nullptr, group.history})
      .posterior;
}

// Writes the two sections. Without per= they have no column for the part.
class DecisionWriter {
 public:
  DecisionWriter(const ReportSubject& subject, const UnpinnedFit& fit, const Options& options,
                 Runtime& runtime)
      : subject_(subject),
        fit_(fit),
        options_(options),
        runtime_(runtime),
        parts_(checked_parts(fit, options, runtime)),
        all_parts_(parts_.size()) {
    std::ranges::stable_partition(parts_, &CheckedPart::has_enough_gold);
    parts_.resize(std::min(parts_.size(), kMostListedParts));
  }

  Html write(std::span<const ClassId> commonest) const {
    if (!parts_.front().has_enough_gold()) {
      return section(kSharesTitle,
                     Html("The shares above are the workers' view. Only a checked random sample "
                          "shows the true ones, and which labels need no review."),
                     Html("<p>", sentence(why_no_interval(parts_.front(), options_)), "</p>"));
    }
    return Html(shares(commonest.first(std::min(commonest.size(), kMostListedShares))), accepted());
  }

 private:
  Html part_heading() const {
    return options_.has("per") ? Html("<th>", name_tag(options_.text("per")), "</th>") : Html();
  }
  Html part_cell(const CheckedPart& part) const {
    return options_.has("per") ? Html("<td>", name_tag(display(part.key)), "</td>") : Html();
  }
  Html remark(const CheckedPart& part, const std::string& text) const {
    if (!options_.has("per")) return Html("<p><small>", sentence(text), "</small></p>");
    return Html("<p><small>", name_tag(display(part.key)), ": ", text, ".</small></p>");
  }

  Html share_row(const ShareRow& row, const Interval& share) const {
    const CheckedPart& part = parts_[row.part];
    return Html("<tr><td>", name_tag(subject_.class_name(row.label)), "</td>", part_cell(part),
                "<td class='n'>", percent(share.value, 1), "</td><td class='n plain'>",
                format_fixed(100 * share.low, 1), "–", percent(share.high, 1),
                "</td><td class='wide extra'>",
                interval_bar(share.low, share.value, share.high, "good"),
                "</td><td class='n extra'>", row.judged_share ? percent(*row.judged_share, 1) : "–",
                "</td><td class='n extra'>", with_commas(part.gold.size()), "</td></tr>");
  }

  Html shares(std::span<const ClassId> classes) const {
    std::vector<ShareRow> found = estimate_shares(fit_, parts_, options_, runtime_);
    std::erase_if(found,
                  [&](const ShareRow& row) { return std::ranges::count(classes, row.label) == 0; });
    // A class's parts stand together, to be compared.
    std::ranges::stable_sort(found, {}, &ShareRow::label);
    Html rows;
    for (const ShareRow& row : found) {
      if (row.share) rows.add(share_row(row, *row.share));
    }
    Html body = table(Html("<th>Class</th>", part_heading(),
                           "<th class='n'>Share</th><th class='n'>Interval</th>"
                           "<th class='extra'></th><th class='n extra'>Workers say</th>"
                           "<th class='n extra'>Gold items</th>"),
                      rows);
    for (const CheckedPart& part : parts_) {
      if (!part.has_enough_gold()) body.add(remark(part, why_no_interval(part, options_)));
      if (!part.notes.empty()) body.add(remark(part, join(part.notes, "; ")));
    }
    Html lead(
        "The workers' shares, corrected by the random gold. ",
        format_number(100 * options_.real("level")),
        "% of such intervals hold the true share among ",
        options_.text("population") == "future" ? Html("items like these.") : Html("these items."));
    if (classes.size() < subject_.votes.classes()) {
      lead.add(" The ", classes.size(), " commonest classes.");
    }
    if (parts_.size() < all_parts_) {
      lead.add(" ", parts_.size(), " of ", with_commas(all_parts_),
               " parts; <code>crowd_share</code> has them all.");
    }
    return section(kSharesTitle, lead, body);
  }

  Html accepted() const {
    Html rows;
    Html remarks;
    for (const CheckedPart& part : parts_) {
      if (!part.has_enough_gold()) continue;
      const Acceptance acceptance = accept_surest(fit_, part, options_, runtime_);
      const double share =
          static_cast<double>(acceptance.items) / static_cast<double>(part.items.size());
      rows.add("<tr>", part_cell(part), "<td class='n'>", with_commas(acceptance.items),
               "</td><td class='n extra'>", with_commas(part.items.size() - acceptance.items),
               "</td><td class='n'>", percent(share), "</td><td class='wide'>", share_bar(share),
               "</td></tr>");
      remarks.add(remark(part, acceptance.note));
    }
    return section("Labels that need no review",
                   Html("The surest labels, as many as the gold shows to be nearly all right. "
                        "<code>crowd_accept</code> lists them."),
                   table(Html(part_heading(),
                              "<th class='n'>Accepted</th><th class='n extra'>Not accepted</th>"
                              "<th class='n'>Share</th><th></th>"),
                         rows)
                       .add(remarks));
  }

  const ReportSubject& subject_;
  UnpinnedFit fit_;
  const Options& options_;
  Runtime& runtime_;
  std::vector<CheckedPart> parts_;  // Those that are listed; first those with enough gold.
  std::size_t all_parts_;
};

}  // namespace

Html decision_sections(const ReportSubject& subject, const Findings& findings,
                       const Options& options, Runtime& runtime) {
  try {
    const bool refits = has_pins(subject.votes);
    const Posterior unpinned = refits ? fit_without_pins(subject, options, runtime) : Posterior();
    const UnpinnedFit fit{subject.group.data, refits ? unpinned : subject.fit.posterior,
                          subject.group.may_know_gold};
    return DecisionWriter(subject, fit, options, runtime).write(findings.commonest_classes);
  } catch (const Error& error) {
    // A method may need its gold, and the rest of the page still stands.
    if (error.code() == ErrorCode::interrupted) throw;
    return section(kSharesTitle, Html("These take a fit without gold, which failed."),
                   Html("<p>", sentence(error.what()), "</p>"));
  }
}

}  // namespace crowd
