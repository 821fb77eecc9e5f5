#pragma once

#include "job/memory.hpp"
#include "job/observer.hpp"
#include "methods/method.hpp"
#include "train/gp_data.hpp"
#include "train/options.hpp"
#include "train/outputs.hpp"
#include "train/validation.hpp"

namespace shardgp {

/// A checkpoint's `data/` entries.
struct Fingerprints {
  Index training = 0;
  Index validation = 0;

  template <class Self, class Field>
  static void fields(Self& self, Field field) {
    field("fingerprint", self.training);
    field("validation_fingerprint", self.validation);
  }
};

/// Settles what a run on a table needs before its first step: its options, rows, method, memory,
/// starting model and batches. Call the first four methods in their order, on all ranks.
class TrainingSetup {
 public:
  TrainingSetup(TrainOptions options, std::unique_ptr<Source> source,
                std::shared_ptr<const Device> device, Team& team, const Observer& observer);

  /// Completes the options from the checkpoint, which may be empty, or from `--init-from`.
  void adopt(const StateDict& checkpoint);
  /// Loads the training and validation rows, and returns the model from which training goes on.
  SavedModel starting_model();
  BatchPlan settle_batches(const SavedModel& model);
  /// Writes what was chosen into the options that the run saves.
  void record_choices();

  [[nodiscard]] const TrainOptions& options() const { return options_; }
  [[nodiscard]] const Method& method() const;
  [[nodiscard]] const Context& context() const { return *context_; }
  [[nodiscard]] const Device& device() const { return *device_; }
  [[nodiscard]] const TrainingData& data() const { return data_; }
  [[nodiscard]] const std::vector<GpData>& gps() const { return gps_; }
  /// Returns null if no rows are held out.
  [[nodiscard]] ValidationData* validation() const { return validation_.get(); }
  [[nodiscard]] const Fingerprints& fingerprints() const { return fingerprints_; }
  /// Returns the table's number of rows, once they have been counted.
  [[nodiscard]] std::optional<Index> rows() const { return rows_; }
  [[nodiscard]] double peak_memory() const { return memory_.peak; }
  /// Returns where one of this many equal parts of the rows may be kept.
  [[nodiscard]] Storage storage(Index parts) const;
  /// Returns the model without its GPs.
  [[nodiscard]] SavedModel blank_model() const;

  /// Gives up the data. The setup cannot be used afterwards.
  TrainingData release_data() { return std::move(data_); }

 private:
  void load_data();
  void check_memory(const ColumnSelection& selection);
  void divide_into_gps();
  SavedModel resumed();
  SavedModel start();
  const Method& settle_method(double noise_share);
  void load_validation(const SavedModel& model);
  [[nodiscard]] BatchNeeds batch_needs(Index rows, Index inducing) const;
  [[nodiscard]] BatchPlan batch_plan(const BatchNeeds& needs) const;

  TrainOptions options_;
  std::unique_ptr<Source> source_;
  std::shared_ptr<const Device> device_;
  Team& team_;
  const Observer& observer_;
  std::unique_ptr<Context> context_;  // made in `adopt`, since a checkpoint may set the seed

  bool is_resuming_ = false;
  Fingerprints fingerprints_;
  std::optional<BatchPlan> saved_plan_;  // the checkpoint's, if it has one
  std::unique_ptr<SavedModel> earlier_;  // the model in the checkpoint, or that of --init-from
  std::optional<Index> rows_;
  Index most_rows_ = 0;  // the training rows, before any are dropped
  bool chooses_method_ = false;
  Index own_rows_ = 0;  // this rank's training and validation rows
  ProblemSize size_;
  MemoryPlan memory_;

  TrainingData data_;
  Outputs outputs_ = Outputs::independent;
  std::shared_ptr<const Basis> basis_;
  std::vector<GpData> gps_;
  std::unique_ptr<ValidationData> validation_;
};

}  // namespace shardgp
