// Where the open model's bytes go, and what could be saved. Pricing runs every pass, so nothing is
// computed until a view asks; after each change of the model, it must ask again.
#pragma once

#include <QObject>
#include <map>
#include <optional>

#include "core/pipeline/findings.h"
#include "core/report/size_charts.h"
#include "ui/document/document.h"
#include "ui/document/duplicate_scan.h"

namespace tare::ui {

using RollupBars = std::map<RollupBy, std::vector<SizeBar>>;

struct Accounts {
  Ledger ledger;
  BytesByKind by_kind{};
  SizeNode tree;
  RollupBars bars;
};

struct Remedies {
  std::string headline;
  std::vector<Finding> findings;
  std::vector<const Pass*> all_passes;
  /// The model after all fixes, and its size.
  Snapshot fixed;
  uint64_t fixed_bytes = 0;
  /// As in Accounts, with the sizes after all fixes.
  RollupBars bars;
};

using AccountsPtr = std::shared_ptr<const Accounts>;
using RemediesPtr = std::shared_ptr<const Remedies>;

class SizeAnalysis : public QObject {
  Q_OBJECT

 public:
  /// Waits for the scan, whose hashes the ledger then reuses.
  SizeAnalysis(Document& document, DuplicateScan& scan, QObject* parent);

  /// These start what is missing, unless it has failed.
  void request_accounts();
  void request_headline();
  void request_remedies();
  void retry();

  /// Of the document's model, or null.
  const AccountsPtr& accounts() const { return accounts_; }
  const RemediesPtr& remedies() const { return remedies_; }
  /// As `tare inspect` has it; its advice comes with the remedies. "" until it is known.
  const std::string& headline() const { return remedies_ ? remedies_->headline : headline_; }
  /// Of the first of the three that is missing.
  const std::optional<JobFailure>& failure() const { return failure_; }

 signals:
  void changed();

 private:
  void follow_scan();
  bool can_start() const;
  template <typename Work, typename Result>
  void start(const QString& title, Work work, Result& result);

  Document& document_;
  DuplicateScan& scan_;
  Job job_;
  AccountsPtr accounts_;
  std::string headline_;
  RemediesPtr remedies_;
  std::optional<JobFailure> failure_;
};

}  // namespace tare::ui
