#pragma once

#include <cmath>

#include "support/program.hpp"

namespace shardgp::test {

using Array = Eigen::ArrayXd;

/// A test that writes t.csv, with the target y, and trains on it into the folder `run`.
class Fitting : public InFolder {
 protected:
  static Array normals(Index n, std::uint64_t seed) { return normal_matrix(n, 1, seed); }
  static Array uniforms(Index n, std::uint64_t seed) { return uniform_matrix(n, 1, seed); }

  static void write(const std::string& path, const std::string& header,
                    const std::vector<Array>& columns) {
    write_csv(path, header,
              Matrix::NullaryExpr(columns[0].size(), std::ssize(columns),
                                  [&](Index i, Index c) { return columns[c][i]; }));
  }
  static Result train(const std::string& options) {
    return succeed("train --data t.csv --out run --overwrite " + options);
  }
  static double score(const std::string& figure, const std::string& data = "t.csv") {
    return scores("run", data)["/targets/y/" + figure];
  }
  static double learned(const std::string& name) {
    return summary("run")["/targets/y/hyperparameters/" + name];
  }
  static double mean_error(const Array& truth) {
    return std::sqrt((predictions("run", "t.csv", {"mean"}).array() - truth).square().mean());
  }
};

}  // namespace shardgp::test
