// Trains one model on rows that are spread over MPI ranks. Every rank gets the trained model.
//   mpirun -np 2 ranks
#include <iostream>
#include <shardgp/mpi.hpp>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  int size = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);

  const Eigen::VectorXd x = (Eigen::ArrayXd::LinSpaced(200, 0, 1) + rank) / size;
  const Eigen::VectorXd y = (3 * x).array().sin() + 0.01 * Eigen::ArrayXd::Random(200);
  const shardgp::Run run = shardgp::train(MPI_COMM_WORLD, x, y, {{"inducing", "10"}});

  const Eigen::Matrix<double, 1, 1> at(0.5);
  if (rank == 0) std::cout << "mean " << run.model().predict(at).mean[0] << '\n';
  MPI_Finalize();
}
