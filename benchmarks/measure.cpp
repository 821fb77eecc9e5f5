// The timings that the command line cannot give. Each prints one JSON object.
//   shardgp_measure products | threads N | parse TABLE | predict MODEL TABLE ROWS | one-row MODEL

#include <algorithm>
#include <cmath>
#include <thread>

#include "linalg/blas.hpp"
#include "linalg/blas_threads.hpp"
#include "linalg/factorisations.hpp"
#include "linalg/products.hpp"
#include "shardgp/model.hpp"
#include "tables/table.hpp"

// NOLINTNEXTLINE(bugprone-*): the BLAS's own triangular product, for comparison
extern "C" void dtrmm_(const char*, const char*, const char*, const char*, const int*, const int*,
                       const double*, const double*, const int*, double*, const int*, std::size_t,
                       std::size_t, std::size_t, std::size_t);

// NOLINTNEXTLINE(bugprone-*)
extern "C" void dgemv_(const char*, const int*, const int*, const double*, const double*,
                       const int*, const double*, const int*, const double*, double*, const int*,
                       std::size_t);

namespace shardgp {
namespace {

double median_seconds(int repeats, const std::function<void()>& action) {
  const Reducer clock;
  std::vector<double> times;
  for (int i = 0; i < repeats; ++i) {
    const double began = clock.now();
    action();
    times.push_back(clock.now() - began);
  }
  std::ranges::sort(times);
  return times[times.size() / 2];
}

void products() {
  using blas::Op;
  constexpr int large = 1024;
  constexpr int m = 512;
  constexpr int t = 128;
  const auto rate = [](double flops, int repeats, const auto& action) {
    return 1e-9 * flops / median_seconds(repeats, action);
  };
  const Matrix big = Matrix::Random(large, large);
  Matrix big_out = big;
  const double dgemm = rate(2 * std::pow(large, 3), 9, [&] {
    blas::gemm(1, big, Op::plain, big, Op::plain, 0, view(big_out));
  });

  const Matrix square = Matrix::Random(m, m);
  const Matrix tile = Matrix::Random(m, t);
  Matrix out = tile;
  Packed left;
  Packed right;
  const auto own = [&](const Operand& a, double flops) {
    left.set_left(a, Precision::float64);
    return rate(flops, 101, [&] {
      right.set_right(full(tile), Precision::float64);
      multiply(1, left, right, into(out));
    });
  };
  const double flops = 1.0 * m * m * t;
  const double one = 1;
  fmt::print(
      R"({{"dgemm": {}, "blas_full": {}, "own_full": {}, "blas_triangular": {}, "own_triangular": {}}})",
      dgemm,
      rate(2 * flops, 101,
           [&] { blas::gemm(1, square, Op::plain, tile, Op::plain, 0, view(out)); }),
      own(full(square), 2 * flops),
      rate(flops, 101,
           [&] {
             out = tile;
             dtrmm_("L", "L", "N", "N", &m, &t, &one, square.data(), &m, out.data(), &m, 1, 1, 1,
                    1);
           }),
      own(lower(square), flops));
}

// The O(m³) operations of a step on several threads, in seconds: ShardGP's own, and the fastest
// that the BLAS offers for each. OPENBLAS_NUM_THREADS sets the BLAS's threads.
void threaded(int threads) {
  constexpr int m = 2048;
  const double one = 1;
  const Cores cores(threads);
  Matrix positive = Matrix::Random(m, m) + m * Matrix::Identity(m, m);
  const Matrix triangle = positive.triangularView<Eigen::Lower>();
  Matrix out;
  Packed spare;
  Names results;
  const auto compare = [&](const char* name, const auto& own, const auto& library) {
    const auto seconds = [&](const auto& action) {
      std::this_thread::sleep_for(std::chrono::milliseconds(200));  // until idle threads sleep
      return median_seconds(3, [&] {
        out = triangle;
        action();
      });
    };
    const double theirs = seconds(library);
    const blas::OneThread one_thread;
    results.push_back(fmt::format(R"("{}": [{}, {}])", name, seconds(own), theirs));
  };
  const auto by_dtrmm = [&] {
    dtrmm_("L", "L", "N", "N", &m, &m, &one, triangle.data(), &m, out.data(), &m, 1, 1, 1, 1);
  };
  compare(
      "triangle × full",
      [&] { product(lower(triangle), full(out), out, Shape::full, cores, spare); }, by_dtrmm);
  compare(
      "triangle × triangle",
      [&] { product(lower(triangle), lower(out), out, Shape::lower, cores, spare); }, by_dtrmm);
  compare(
      "Cholesky factor", [&] { std::ignore = cholesky(out, cores); },
      [&] { std::ignore = blas::cholesky(view(out)); });
  compare(
      "triangular inverse", [&] { invert_lower(out, cores); },
      [&] { blas::invert_triangle(view(out)); });
  fmt::print("{{{}}}", join(results));
}

// Calls `visit` on each chunk of a table.
void scan(const std::string& path, const std::function<void(const Chunk&)>& visit) {
  Reducer alone;
  Team team(alone);
  Table table(TableFiles{{path}}, team);
  table.count_rows(team);
  std::vector<Field> fields;
  for (std::size_t c = 0; c < table.names().size(); ++c) fields.push_back({c});
  Chunk chunk;
  LabelCodes words;
  for (Index first = 0; first < table.rows(); first += chunk.count()) {
    table.read(first, std::min(rows_per_chunk(std::ssize(fields)), table.rows() - first), fields,
               chunk, words);
    visit(chunk);
  }
}

void predict(const std::string& run, const std::string& table, Index rows) {
  Matrix some;
  scan(table, [&](const Chunk& chunk) {
    if (some.size() == 0) some = (*chunk.cells).topRows((*chunk.cells).rows() - 1).transpose();
  });
  const Matrix inputs = some.replicate(rows / some.rows() + 1, 1).topRows(rows);
  fmt::print(R"({{"seconds": {}}})",
             median_seconds(1, [&] { std::ignore = Model::load(run).predict(inputs); }));
}

// One row's mean and variance, beside the BLAS's product of an m × m matrix and a vector.
void one_row(const std::string& run) {
  constexpr int m = 256;
  constexpr int calls = 1000;
  const Model model = Model::load(run);
  const Matrix rows = Matrix::Random(calls, std::ssize(model.inputs()));
  const Matrix square = Matrix::Random(m, m);
  const Vector in = Vector::Random(m);
  Vector out = in;
  const int unit = 1;
  const double one = 1;
  const double zero = 0;
  const auto each = [&](const auto& call) {
    return median_seconds(21,
                          [&] {
                            for (int i = 0; i < calls; ++i) call(i);
                          }) /
           calls;
  };
  fmt::print(R"({{"row": {}, "dgemv": {}}})",
             each([&](int i) { std::ignore = model.predict(rows.row(i)); }), each([&](int /*i*/) {
               dgemv_("N", &m, &m, &one, square.data(), &m, in.data(), &unit, &zero, out.data(),
                      &unit, 1);
             }));
}

}  // namespace
}  // namespace shardgp

int main(int argc, char** argv) {
  const std::vector<std::string> words(argv + 1, argv + argc);
  if (words.size() == 2 && words[0] == "threads") {
    shardgp::threaded(std::stoi(words[1]));
    return 0;
  }
  const shardgp::blas::OneThread one_thread;
  if (words.size() == 1 && words[0] == "products") {
    shardgp::products();
  } else if (words.size() == 2 && words[0] == "parse") {
    const auto parse = [&] { shardgp::scan(words[1], [](const auto& /*chunk*/) {}); };
    fmt::print(R"({{"seconds": {}}})", shardgp::median_seconds(3, parse));
  } else if (words.size() == 4 && words[0] == "predict") {
    shardgp::predict(words[1], words[2], std::stoll(words[3]));
  } else if (words.size() == 2 && words[0] == "one-row") {
    shardgp::one_row(words[1]);
  } else {
    fmt::print(stderr,
               "usage: shardgp_measure products | threads N | parse TABLE | predict MODEL TABLE "
               "ROWS | one-row "
               "MODEL\n");
    return 64;
  }
}
