// Stands for a user's MPI program that calls a shell command twice from each rank.
#include <mpi.h>

#include <cstdlib>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int failures = 0;
  for (int call = 0; call < 2; ++call) failures += std::system(argv[1]) != 0 ? 1 : 0;
  MPI_Barrier(MPI_COMM_WORLD);
  MPI_Finalize();
  return failures;
}
