#include "shardgp/model.hpp"

#include "inference/posterior.hpp"
#include "io/model_file.hpp"

namespace shardgp {

struct Model::Parts {
  std::vector<std::unique_ptr<const Posterior>> posteriors;

  [[nodiscard]] const Posterior& of(std::size_t target) const {
    if (target >= posteriors.size()) {
      fail(Fault::options, "there is no target {}; the model's are numbered from 0 to {}", target,
           posteriors.size() - 1);
    }
    return *posteriors[target];
  }
};

Model Model::load(const std::filesystem::path& path) {
  SavedModel saved = SavedModel::load(read_model(path, [](const std::string&) {}).blocks);
  auto parts = std::make_shared<Parts>();
  for (SavedModel::Entry& entry : saved.targets) {
    parts->posteriors.push_back(std::make_unique<const Posterior>(std::move(entry.fitted)));
  }
  return Model(std::move(parts));
}

const Names& Model::features() const { return parts_->of(0).spec().features.names; }

Names Model::targets() const {
  Names names;
  for (const auto& posterior : parts_->posteriors) names.push_back(posterior->spec().target.name);
  return names;
}

const Names& Model::classes(std::size_t target) const {
  return parts_->of(target).spec().target.labels;
}

Prediction Model::predict(const Eigen::Ref<const Matrix>& inputs, std::size_t target) const {
  if (inputs.cols() != std::ssize(features())) {
    fail(Fault::data, "the inputs have {} columns, but the model's features are {}", inputs.cols(),
         some_of(features()));
  }
  Chunk rows;
  rows.shape(inputs.cols(), inputs.rows());
  *rows.cells = inputs.transpose();
  (*rows.weight).setOnes();
  for (Index i = 0; i < rows.count(); ++i) {
    if (!(*rows.cells).col(i).allFinite())
      fail(Fault::data, "row {} of the inputs is not finite", i);
  }

  Matrix numbers = parts_->of(target).predict(rows, {}).numbers;
  if (!classes(target).empty()) return {{}, {}, {}, {}, {}, {}, std::move(numbers)};
  using enum Mixture::Column;
  return {numbers.col(mean),
          numbers.col(variance),
          numbers.col(lower),
          numbers.col(upper),
          numbers.col(latent_mean),
          numbers.col(latent_variance),
          {}};
}

}  // namespace shardgp
