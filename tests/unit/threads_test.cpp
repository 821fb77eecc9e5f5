#include <atomic>
#include <thread>

#include "files/hdf5.hpp"
#include "support/folder.hpp"
#include "writers/table_writer.hpp"

// Stand-ins for MKL's controls, which the library finds by their names.
namespace {
int mkl_threads = 8;
}
extern "C" int MKL_Get_Max_Threads() { return mkl_threads; }
extern "C" void MKL_Set_Num_Threads(int count) { mkl_threads = count; }

namespace shardgp::test {
namespace {

// The tests' `main` holds a `OneThread`.
TEST(Threads, MklIsLimitedToOne) { EXPECT_EQ(MKL_Get_Max_Threads(), 1); }

using Hdf5Threads = InFolder;

// A build of HDF5 for threads would hide a race, so this looks at the lock itself.
TEST_F(Hdf5Threads, TablesAreWrittenAndReadUnderTheLock) {
  const auto write = [] {
    const auto writer = TableWriter::to("t.h5", {{"x"}}, {});
    writer->open();
    writer->append(writer->encode(Matrix(Matrix::Ones(1, 3))));
    writer->commit();
  };
  const auto read = [] { EXPECT_EQ(read_table({"t.h5"}), Matrix::Ones(3, 1)); };
  for (const std::function<void()>& use :
       {std::function<void()>(write), std::function<void()>(read)}) {
    std::atomic<bool> done = false;
    auto lock = h5::lock();
    std::thread other([&] {
      use();
      done = true;
    });
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
    EXPECT_FALSE(done);
    lock.unlock();
    other.join();
  }
}

}  // namespace
}  // namespace shardgp::test
