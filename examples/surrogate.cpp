// Trains on a matrix, saves the model, and predicts one row as a simulation would.
#include <iostream>
#include <shardgp/train.hpp>

int main() try {
  const Eigen::MatrixXd x = Eigen::MatrixXd::Random(500, 2);
  const Eigen::VectorXd noise = 0.01 * Eigen::VectorXd::Random(500);
  const Eigen::VectorXd y = (3 * x.col(0)).array().sin() + x.col(1).array() + noise.array();
  shardgp::train(x, y, {{"inducing", "20"}, {"kernel", "rbf"}}).model().save("surrogate.h5");

  const auto model = shardgp::Model::load("surrogate.h5");
  const Eigen::RowVector2d at(0.5, -0.25);
  const shardgp::Prediction p = model.predict(at);
  std::cout << "mean " << p.mean[0] << ", variance " << p.variance[0] << '\n'
            << "gradient " << model.gradients(at).mean << '\n';
} catch (const shardgp::Error& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
