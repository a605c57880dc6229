#include "ui/document/size_analysis.h"

#include "core/commands/inspect.h"

namespace tare::ui {
namespace {

RollupBars make_bars(const Ledger& ledger, const Ledger* after) {
  constexpr size_t most_bars = 10;
  RollupBars bars;
  for (const RollupBy by : all_rollups) bars[by] = size_bars(ledger, after, by, most_bars);
  return bars;
}

AccountsPtr make_accounts(const Snapshot& model, Progress& progress) {
  auto accounts = std::make_shared<Accounts>(Accounts{make_ledger(model, progress)});
  const Ledger& ledger = accounts->ledger;
  accounts->by_kind = ledger.by_kind();
  accounts->tree = size_tree(ledger);
  accounts->bars = make_bars(ledger, nullptr);
  return accounts;
}

RemediesPtr find_remedies(const Ledger& ledger, Progress& progress) {
  SizeReport report =
      run(commands::InspectRequest{ledger.model, std::nullopt, &ledger}, progress).size;
  RollupBars bars = make_bars(ledger, report.findings.empty() ? nullptr : &report.after);
  return std::make_shared<Remedies>(Remedies{headline(report), std::move(report.findings),
                                             std::move(report.all_passes), report.after.model,
                                             report.after.total_bytes(), std::move(bars)});
}

}  // namespace

SizeAnalysis::SizeAnalysis(Document& document, DuplicateScan& scan, QObject* parent)
    : QObject(parent), document_(document), scan_(scan), job_(document.jobs()) {
  connect(&scan, &DuplicateScan::changed, this, &SizeAnalysis::follow_scan);
}

template <typename Work, typename Result>
void SizeAnalysis::start(const QString& title, Work work, Result& result) {
  job_.set_title(title);
  job_.start_into(std::move(work), result, failure_, [this] { emit changed(); });
}

void SizeAnalysis::request_accounts() {
  if (accounts_ || !can_start()) return;
  start(
      tr("Counting bytes"),
      [model = document_.model()](Progress& progress) { return make_accounts(model, progress); },
      accounts_);
}

void SizeAnalysis::request_headline() {
  request_accounts();
  if (!accounts_ || !headline().empty() || !can_start()) return;
  start(
      tr("Pricing the exact passes"),
      [known = accounts_](Progress& progress) {
        return tare::headline(known->ledger, price_exact_passes(known->ledger, progress));
      },
      headline_);
}

void SizeAnalysis::request_remedies() {
  request_headline();
  if (!accounts_ || remedies_ || !can_start()) return;
  start(
      tr("Pricing the fixes"),
      [known = accounts_](Progress& progress) { return find_remedies(known->ledger, progress); },
      remedies_);
}

void SizeAnalysis::retry() {
  failure_.reset();
  emit changed();
}

bool SizeAnalysis::can_start() const {
  return document_.model() && !failure_ && !job_.running() && !scan_.running();
}

// The scan starts again whenever the model changes.
void SizeAnalysis::follow_scan() {
  job_.drop();
  accounts_ = nullptr;
  headline_.clear();
  remedies_ = nullptr;
  // The ledger would read the very weights that the user has just stopped the scan from reading.
  const bool cancelled = scan_.failure() && scan_.failure()->cancelled;
  failure_ = cancelled ? scan_.failure() : std::nullopt;
  emit changed();
}

}  // namespace tare::ui
